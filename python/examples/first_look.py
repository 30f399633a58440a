"""A first look, as notebook cells. Run it from the root of a checkout."""

# %% Read a photo. As the last line of a cell, a record is shown as a picture.
import tempfile

import ninefold

[record] = ninefold.Reader().read("examples/mistakes.jpg")
record  # noqa: B018

# %% Its fields are attributes.
print(record.status, record.solution)
for mistake in record.mistakes or []:
    print(f"Row {mistake.row}, column {mistake.col}: {mistake.written} should be {mistake.correct}.")

# %% Read a whole folder into a run, and look at that as a table.
with tempfile.TemporaryDirectory() as out:
    run = ninefold.run("examples", out, progress=lambda progress: print(progress.counts.images, "images"))
    print(run.to_pandas()[["file", "status", "confidence"]])
