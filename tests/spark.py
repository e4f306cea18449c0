"""The Spark session of the tests."""

import os
import sys

import pytest

_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
USUAL = {
    "spark.driver.extraJavaOptions": _JAVA,
    "spark.executor.extraJavaOptions": _JAVA,
    "spark.sql.session.timeZone": "Asia/Kolkata",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
}
# On a few rows, Spark's time goes into compiling queries and planning them again.
QUICK = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}


@pytest.fixture(scope="session")
def spark():
    """SPARK_TEST_MASTER='local-cluster[2,1,1024]' runs the executors as other processes."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = USUAL | ({} if "SPARK_TEST_MASTER" in os.environ else QUICK)
    builder = SparkSession.builder.master(os.environ.get("SPARK_TEST_MASTER", "local[2]"))
    session = builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
