"""A new bucket, as another tool than freshsplit sees it."""

import os
import shutil
import time
import uuid
from functools import cache
from pathlib import Path

import boto3
from botocore.exceptions import ClientError

from tests.buckets.servers import KEY, SECRET


def environment(endpoint, folder):
    """Nothing of the user's own accounts is used, and no other host is asked."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(folder / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials"),
        "FRESHSPLIT_CACHE": str(folder / "cache"),
        "NO_PROXY": "127.0.0.1",
    }


@cache
def client(service, port):
    keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET, "region_name": "us-east-1"}
    return boto3.client(service, endpoint_url=f"http://127.0.0.1:{port}", **keys)


class Bucket:
    def __init__(self, port):
        self.name, self.s3 = f"b-{uuid.uuid4().hex[:8]}", client("s3", port)
        self.url, self.cache = f"s3://{self.name}", Path(os.environ["FRESHSPLIT_CACHE"])
        for _ in range(100):
            try:
                self.s3.create_bucket(Bucket=self.name)
                break
            except ClientError:  # it is still starting
                time.sleep(0.1)

    def names(self, folder=""):
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=folder)
        return [each["Key"] for page in pages for each in page.get("Contents", ())]

    def get(self, name):
        return self.s3.get_object(Bucket=self.name, Key=name)["Body"].read()

    def put(self, name, content):
        self.s3.put_object(Bucket=self.name, Key=name, Body=content)
        return f"{self.url}/{name}"

    def delete(self, *names):
        for name in names:
            self.s3.delete_object(Bucket=self.name, Key=name)

    def upload(self, folder, to):
        for path in filter(Path.is_file, Path(folder).rglob("*")):
            self.put(f"{to}/{path.relative_to(folder)}", path.read_bytes())
        return f"{self.url}/{to}"

    def download(self, folder, to):
        for name in self.names(folder and f"{folder}/"):
            (path := Path(to, name.removeprefix(f"{folder}/"))).parent.mkdir(
                parents=True, exist_ok=True
            )
            path.write_bytes(self.get(name))
        return Path(to)

    def go_cold(self):
        shutil.rmtree(self.cache, ignore_errors=True)
