import pytest


@pytest.fixture
def on_spark(spark, monkeypatch):
    """Small stretches, so that even a few rows make several tasks and parts."""
    monkeypatch.setattr("freshsplit._backends.spark.chunks.CHUNK", 70)
    return "spark"


@pytest.fixture(params=["embedded", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    return request.getfixturevalue("on_spark") if request.param == "spark" else request.param
