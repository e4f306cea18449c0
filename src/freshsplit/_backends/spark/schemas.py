"""Arrow's types, as Spark holds them, in columns that are named by number."""

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StructField, StructType

from freshsplit.errors import UsageError

_SIGNED = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
}


def spark_schema(schema: pa.Schema) -> StructType:
    fields = []
    for at, field in enumerate(schema):
        try:
            type = from_arrow_type(_SIGNED.get(field.type, field.type), prefer_timestamp_ntz=True)
        except PySparkException as error:
            raise UsageError(
                f"The Spark engine cannot hold a column of the type {field.type}.",
                "Use --engine embedded, or export as CSV.",
            ) from error
        fields.append(StructField(f"c{at}", type))
    return StructType(fields)
