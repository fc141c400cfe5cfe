"""Telling a file's format. Only its extension does, so a file of lines is never taken for anything else."""

from mtscore.corpus.choices import InputFormat
from mtscore.corpus.streams import without_compression

_EXTENSIONS = {
    InputFormat.TSV: ".tsv .tab",
    InputFormat.CSV: ".csv",
    InputFormat.JSONL: ".jsonl .ndjson .json",
    InputFormat.PARQUET: ".parquet",
    InputFormat.XLSX: ".xlsx .xlsm .xls",
    InputFormat.XML: ".xml .tmx .xlf .xliff .sdlxliff .mqxliff .mxliff",
    InputFormat.SGML: ".sgm .sgml",
}


def format_of(path: str) -> InputFormat:
    extension = without_compression(path).suffix.lower()
    return next((kind for kind, known in _EXTENSIONS.items() if extension in known.split()), InputFormat.LINES)
