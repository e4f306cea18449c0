import os
import sys

import pytest


@pytest.fixture(scope="session")
def spark():
    """SPARK_TEST_MASTER='local-cluster[2,1,1024]' runs the executors as other processes."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    session = (
        SparkSession.builder.master(os.environ.get("SPARK_TEST_MASTER", "local[2]"))
        .config("spark.sql.shuffle.partitions", 3)
        .config("spark.sql.adaptive.coalescePartitions.enabled", False)
        .config("spark.sql.session.timeZone", "Asia/Kolkata")
        .config("spark.ui.enabled", False)
        .config("spark.ui.showConsoleProgress", False)
        .config("spark.log.level", "ERROR")
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture
def on_spark(spark, monkeypatch):
    """Small stretches, so that even a few rows make several tasks and parts."""
    monkeypatch.setattr("freshsplit._engines.spark.chunks.CHUNK", 70)
    return "spark"


@pytest.fixture(params=["embedded", "spark"])
def engine(request):
    return request.getfixturevalue("on_spark") if request.param == "spark" else request.param
