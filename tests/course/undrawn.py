"""The workbook for tests that edit its solutions or data, after which every figure is redrawn."""

from courses import Notebook


def without_figures(course):
    for path in course.glob("source/*/*.ipynb"):
        master = Notebook.read(path)
        master.cells[:] = [c for c in master.cells if "figure" not in c["metadata"].get("tags", [])]
        master.save(path.parent)
