"""Saving a corpus as other programs do, and reading it back whole."""

import csv
import io
import json

from mtscore.corpus.files import CorpusFiles


def read_corpus(*inputs, language=None, **options):
    """Everything that the files give, by role."""
    options["references"] = [str(path) for path in options.get("references", ())]
    with CorpusFiles(inputs=[str(path) for path in inputs], **options).open(language) as corpus:
        batches = list(corpus.batches(10**6, 1000))

        def whole(runs):
            return [[line for lines in column for line in lines] for column in zip(*runs, strict=True)]

        return {
            "systems": dict(zip(corpus.systems, whole(batch.systems for batch in batches), strict=True)),
            "references": whole(batch.references for batch in batches),
            "source": whole(batch.source for batch in batches),
            "labels": dict(zip(corpus.label_keys, whole(batch.labels.values() for batch in batches), strict=True)),
            "language": corpus.language,
            "skipped": [each.line for each in corpus.skipped],
        }


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def raw_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def json_lines(rows, **options):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True)), **options) + "\n" for row in rows[1:])


def parquet(rows):
    import polars as pl

    pl.DataFrame(rows[1:], schema=rows[0], orient="row").write_parquet(saved := io.BytesIO(), row_group_size=4)
    return saved.getvalue()


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def saver(folder):
    def save(name, content):
        (path := folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="surrogateescape"))
        return path

    return save
