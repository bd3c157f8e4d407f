"""What every import tells its caller."""

from pydantic import BaseModel, Field


class Skipped(BaseModel):
    where: str = Field(description="The place in the file.", examples=["line 12"])
    reason: str


class ImportReport(BaseModel):
    imported: int = Field(description="How many were stored, or would be in a dry run.")
    skipped: list[Skipped] = Field(description="What the file holds that was left out, and why.")
    dry_run: bool = Field(description="If true, nothing was stored.")
