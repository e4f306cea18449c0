"""The fields of the API's uploads. Each takes what the flag of its name takes."""

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from freshsplit._inputs.formats import stem
from freshsplit._model.reading import parse_reading
from freshsplit._model.scores import Score
from freshsplit._operations.contest.submission import submit
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._server.gate import Visit
from freshsplit._server.transfers import saved


class _Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")
    dry_run: bool = False
    encoding: str | None = None
    separator: str | None = None
    columns: str | None = None


class Predictions(_Upload):
    file: UploadFile = Field(
        description="CSV, TSV, JSON Lines or Parquet, told by its name; or COCO's results."
    )
    name: str | None = Field(None, description="The model's. By default the file's stem.")
    split: str | None = Field(None, description="By default the lowest held-out split.")
    metric: str | None = None
    positive: str | None = None
    pass_mark: str | None = None
    sure: bool = False
    slices: bool = False
    by: list[str] = []
    trained_at: str | None = None

    def scored(self, visit: Visit) -> Score:
        request = ScoreRequest(
            self.split or "",
            self.metric or None,
            self.positive or None,
            pass_mark=self.pass_mark or None,
            sure=self.sure,
            slices=self.slices,
            by=self.by,
            dry_run=self.dry_run,
            reading=parse_reading({key: value for key, value in self if value}),
        )
        with saved([self.file]) as (file,):
            name = self.name or stem(file.name)
            return submit(
                visit.contest, visit.holder, file, name, request, self.trained_at, visit.most_bytes
            )


class Batch(_Upload):
    files: list[UploadFile]
    name: str | None = Field(None, description="The batch's. By default the first file's stem.")
    targeted: bool = False
    to: str | None = None
    hold_out: bool = False
    append: bool = False
    update: bool = False
    sync: bool = False
    force: bool = False
    with_purged: bool = False
    sheet: str | None = None
    missing_group: str | None = None
    time_format: str | None = None
    missing_time: str | None = None
