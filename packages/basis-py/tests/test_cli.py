"""The command, as a user runs it. One small map keeps most of the fits quick."""

import csv
import datetime
import gzip
import io
import json
import os
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wlearn
import xlsxwriter
from python_calamine import CalamineWorkbook

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis.cli import _predict, _view, main

# The argument that silences this is newer than the last python-calamine for Python 3.10.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

MAP = {"method": "rff", "n_components": 16, "gamma": 0.1, "alpha": 0.1}
QUICK = [f"--set={name}={value}" for name, value in MAP.items()]
COMMAND = [sys.executable, "-m", "wlearn_basis.cli"]


def houses(rows=60):
    random = np.random.default_rng(0)
    area = random.integers(300, 1500, rows) / 10
    town = random.choice(["Köln", "Bonn", "Hamm, Westf."], rows)
    sold = [datetime.date(2024, 1, 1) + datetime.timedelta(5 * day) for day in range(rows)]
    price = np.round(2 * area + 50 * (town == "Köln") + random.normal(0, 5, rows), 2)
    return pd.DataFrame({"area": area, "town": town, "sold": sold, "price": price})


HOUSES = houses()
X = HOUSES.drop(columns="price")
PLAIN = HOUSES.to_csv(index=False)
HEADER, *LINES = PLAIN.splitlines(keepends=True)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("houses.csv", PLAIN)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(arguments)
        said = capsys.readouterr()
        assert status == 0, said.err
        return said

    return run


@pytest.fixture
def refused(capsys):
    """The message, once it is known to be one line, and the folder to be as it was."""

    def refused(*arguments):
        before = {path: path.read_bytes() for path in Path().iterdir()}
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        (message,) = capsys.readouterr().err.splitlines()
        assert status
        assert {path: path.read_bytes() for path in Path().iterdir()} == before
        return message

    return refused


@pytest.fixture(scope="module")
def default_model():
    return BasisRegressor(effort="fast", n_jobs=1).fit(X, HOUSES.price)


@pytest.fixture
def model(default_model):
    default_model.save("m.wlrn")
    return default_model


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbers(rows, name):
    return [float(row[name]) for row in rows]


def assert_fits_the_houses(run, *file):
    run("fit", *file, "--target", "price", "--output", "m.wlrn", *QUICK)
    expected = BasisRegressor(**MAP).fit(X, HOUSES.price)
    fitted = wlearn.load("m.wlrn")
    assert fitted.report()["columns"] == expected.report()["columns"]
    np.testing.assert_allclose(fitted.predict(X), expected.predict(X), rtol=1e-12)


GERMAN = HOUSES.assign(sold=pd.to_datetime(HOUSES.sold)).to_csv(
    index=False, sep=";", decimal=",", date_format="%d.%m.%Y"
)
SAVED = {
    "plain": PLAIN,
    "semicolons and decimal commas": GERMAN,
    "a byte-order mark and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "two kinds of line end": PLAIN.replace("\n", "\r\n", 9),
    "a title": "Sales, by price\n\n" + GERMAN,
    "a padded title that is the target": "price,,,\n,,,\n" + PLAIN,
    "blank rows": HEADER + "\n,,,\n".join(LINES) + " \n",
    "a footer": PLAIN + "\nSource: the land registry\n",
    "a separator at each line's end": PLAIN.replace("\n", ",\n"),
    "pandas' index": HOUSES.to_csv(),
    "spaces in the header": HEADER.replace(",", " , ") + "".join(LINES),
    "the target in capitals": PLAIN.replace("price", "PRICE"),
    "two files joined": "".join([HEADER, *LINES[:30], HEADER, *LINES[30:]]),
    "rows with no target": PLAIN + "50,Bonn,2024-03-03,?\n60,Bonn,2024-03-04,\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_gives_one_model_however_it_was_saved(run, way):
    write("t[1]*.csv", SAVED[way])
    assert_fits_the_houses(run, "t[1]*.csv")


def test_every_format_gives_that_model(run):
    HOUSES.to_csv("t.tsv", sep="\t", index=False)
    HOUSES.to_parquet("t.PARQUET")
    HOUSES.astype({"sold": str}).to_json("t.jsonl", orient="records", lines=True)
    write("t.csv.gz", gzip.compress(PLAIN.encode()))
    write("t.txt", GERMAN, "utf-16")
    with xlsxwriter.Workbook("t.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "See the next sheet")
        sheet = book.add_worksheet("Sales")
        sheet.write(0, 0, "House sales")
        for at, row in enumerate([HOUSES.columns, *HOUSES.itertuples(index=False)], 2):
            sheet.write_row(at, 1, row)
    for file in ["t.tsv", "t.PARQUET", "t.jsonl", "t.csv.gz"]:
        assert_fits_the_houses(run, file)
    assert_fits_the_houses(run, "t.txt", "--encoding", "utf-16")
    assert_fits_the_houses(run, "t.xlsx", "--sheet", "Sales")


BROKEN = {
    "is empty": "\n",
    "has a header, but no rows": HEADER,
    "two columns named 'area'": PLAIN.replace("town", "area"),
    "did you mean 'Prices'?": PLAIN.replace("price", "Prices"),
    "its header has 'area', 'town', 'sold', 'cost'": PLAIN.replace("price", "cost"),
    "beyond the header's 4 columns in row 62": PLAIN + "50,5,Bonn,2024-03-03,100\n",
    "quotation mark in row 2": HEADER
    + '50,"Bonn,2024-03-03,100\n'
    + "".join(LINES).replace('"', ""),
    "not text in utf-8; give its --encoding": PLAIN.encode("cp1252"),
    "no column is left": HOUSES[["price"]].to_csv(index=False),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_bad_table_is_refused_with_its_cause(refused, cause):
    write("t.csv", BROKEN[cause])
    write("m.wlrn", "an older model")
    assert cause in refused("fit", "t.csv", "-t", "price", "-o", "m.wlrn", *QUICK)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit none.csv -t price", "none.csv: No such file"),
        ("fit houses.csv", "required: -t/--target"),
        ("fit houses.csv -t price -o ./houses.csv", "would overwrite the input"),
        ("fit houses.csv -t price -o none/m.wlrn", "a folder that exists"),
        ("fit houses.csv -t price --set efort=fast", "efort"),
        ("fit houses.csv -t price --ignore twon", "no column 'twon'"),
        ("fit houses.csv -t town --task regression", "at row 2"),
        ("formula houses.csv -t price", "--ignore COLUMN"),
        ("fit houses.csv -t price --encoding klingon", "'klingon' is unknown"),
        ("fit houses.csv -t price --format parquet", "does not read as Parquet"),
        ("fit houses.csv -t price --format xlsx", "does not read as a workbook"),
        ("fit houses.csv -t price --format jsonl", "line 1: expected one JSON object"),
        ("predict houses.csv m.wlrn", "houses.csv does not open as a model"),
        ("predict m.wlrn houses.csv -o m.wlrn", "would overwrite the input"),
        ("predict m.wlrn houses.csv -o p.csv --probabilities", "needs a classification"),
        ("predict m.wlrn houses.csv -o p.csv --interval 90", "coverage"),
        ("predict m.wlrn houses.csv -o p.csv --name price", "already has a column 'price'"),
    ],
)
def test_a_bad_command_is_one_line_and_changes_no_file(refused, model, arguments, cause):
    assert cause in refused(*arguments.split())


def test_fit_chooses_the_task_and_tells_what_it_found(run):
    write("t.csv", PLAIN + "50,Bonn,2024-03-03,n/a\n")
    said = run("fit", "t.csv", "-t", "price", "-o", "m.wlrn", "--set", "effort=fast")
    title, score, _, _, first, *_ = said.out.splitlines()
    report = wlearn.load("m.wlrn").report()
    assert said.err == "Left out 1 row with no price.\n"
    assert title == "Regression of price, from 60 rows and 3 columns."
    assert f"is {report['score']:.3g}, which is" in score
    assert first.split()[::2] == ["area", "number"]
    assert run("report", "m.wlrn").out == said.out.partition("\n")[2]
    assert json.loads(run("report", "m.wlrn", "--json").out) == report
    assert run("fit", "t.csv", "-t", "town", *QUICK).out.startswith("Classification of town")


def test_options_reach_the_model(run):
    weights = np.arange(60) % 3
    HOUSES.assign(n=weights).to_csv("t.csv", index=False)
    options = ["--ignore", "sold", "--weight", "n", "--set", "categorical=area, town"]
    run("fit", "t.csv", "-t", "price", "-o", "m.wlrn", *options, *QUICK)
    expected = BasisRegressor(**MAP, categorical=["area", "town"])
    expected.fit(X[["area", "town"]].astype(str), HOUSES.price, weights)
    np.testing.assert_allclose(wlearn.load("m.wlrn").predict(X), expected.predict(X.astype(str)))


def test_predict_adds_the_library_s_answers_in_any_size_of_part(run, model, monkeypatch):
    arguments = ["predict", "m.wlrn", "houses.csv", "--interval", "0.8", "--reasons", "2"]
    said = run(*arguments)
    rows, why = records(said.out), model.explain(X)
    assert said.err == ""
    assert [{name: row[name] for name in HOUSES} for row in rows] == records(PLAIN)
    assert numbers(rows, "prediction") == model.predict(X).tolist()
    assert numbers(rows, "prediction_upper") == model.predict_interval(X, 0.8).upper.tolist()
    for row, values in zip(rows, why.values, strict=True):
        largest = max(values, key=abs)
        assert float(row["prediction_contribution_1"]) == largest
        assert row["prediction_reason_1"] == X.columns[list(values).index(largest)]
    monkeypatch.setattr(_predict, "PART_CELLS", 50)
    assert run(*arguments).out == said.out


@pytest.mark.filterwarnings("ignore:.*may be a leak")
@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_s_reasons_speak_for_it(run, classes):
    labels = pd.qcut(HOUSES.area, classes, labels=["small", "mid", "large"][:classes]).astype(str)
    model = BasisClassifier(effort="fast", n_jobs=1).fit(X, labels)
    model.save("m.wlrn")
    rows = records(run("predict", "m.wlrn", "houses.csv", "--probabilities", "--reasons", "1").out)
    assert [row["prediction"] for row in rows] == model.predict(X).tolist()
    assert numbers(rows, "prediction_probability_small") == model.predict_proba(X)[:, -1].tolist()
    for at in (HOUSES.area.argmin(), HOUSES.area.argmax()):
        assert rows[at]["prediction_reason_1"] == "area"
        assert float(rows[at]["prediction_contribution_1"]) > 0


def test_predict_prints_check_s_notes_once(run, model, monkeypatch):
    HOUSES.assign(area=1e4 * HOUSES.area).to_csv("t.csv", index=False)
    monkeypatch.setattr(_predict, "PART_CELLS", 119)
    notes = run("predict", "m.wlrn", "t.csv").err.splitlines()
    (note,) = [each for each in notes if each.startswith("Note on area")]
    assert "outside its training range" in note
    assert "rows 2 to 31. This holds for 2 of the file's 2 parts" in note


def test_a_late_error_names_its_row_and_leaves_the_old_file(refused, model, monkeypatch):
    monkeypatch.setattr(_predict, "PART_CELLS", 50)
    write("t.csv", PLAIN + "large,Bonn,2024-03-03,100\n")
    for output in ["p.csv", "p.parquet", "p.xlsx"]:
        write(output, "older predictions")
        assert "at row 62, column 'area'" in refused("predict", "m.wlrn", "t.csv", "-o", output)


def test_predict_finds_columns_in_another_case_and_keeps_their_names(run, model):
    HOUSES.rename(columns=str.upper).iloc[:, ::-1].to_csv("t.csv", index=False)
    rows = records(run("predict", "m.wlrn", "t.csv").out)
    assert list(rows[0]) == ["PRICE", "SOLD", "TOWN", "AREA", "prediction"]
    assert numbers(rows, "prediction") == model.predict(X).tolist()


def test_a_row_of_totals_gets_a_note(run):
    write("t.csv", f"{PLAIN}{HOUSES.area.sum():.1f},Total,,{HOUSES.price.sum():.2f}\n")
    assert "total" in run("fit", "t.csv", "-t", "price", "--set=effort=fast").out.split("Note")[1]


def test_being_terminated_leaves_no_draft(refused, model, monkeypatch):
    monkeypatch.setattr(_predict, "_results", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert refused("predict", "m.wlrn", "houses.csv", "-o", "p.csv").endswith("interrupted")


def test_a_table_with_no_rows_gets_a_header(run, model):
    write("t.csv", HEADER)
    said = run("predict", "m.wlrn", "t.csv", "--reasons", "1")
    assert said.out.startswith("area,town,sold,price,prediction,")
    assert len(said.out.splitlines()) == 1


def test_text_stays_text_in_every_output(run, model):
    formulas = ["=1+1", " @SUM(A1)", "+A1", "-2+3", "-cmd|' /C calc'!A0"]
    harmless = ["-1,234.50", "-$5", "+12%", "-", "-1e-05", "a=b", "007", "https://example.com"]
    cells = formulas + harmless
    table = HOUSES[: len(cells)].assign(**{"=remark": cells})
    table.to_parquet("t.parquet")
    expected = model.predict(table)
    for name in ["p.csv", "p.jsonl", "p.parquet", "p.xlsx"]:
        run("predict", "m.wlrn", "t.parquet", "-o", name)

    guarded = [row["'=remark"] for row in records(Path("p.csv").read_text(encoding="utf-8"))]
    assert guarded == [f"'{each}" for each in formulas] + harmless
    book = CalamineWorkbook.from_path("p.xlsx")
    header, *rows = book.get_sheet_by_index(0).to_python()
    for found in (
        pd.DataFrame(rows, columns=header),
        pd.read_parquet("p.parquet"),
        pd.DataFrame(map(json.loads, Path("p.jsonl").read_bytes().splitlines())),
    ):
        assert found["=remark"].tolist() == cells
        assert found.sold.astype(str).tolist() == table.sold.astype(str).tolist()
        np.testing.assert_allclose(found.prediction, expected, rtol=1e-14)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_html_report_stands_alone_and_keeps_names_as_text(run):
    name, label = '<script>"$x$\x1b[2J', "<b>big</b>"
    table = pd.DataFrame({name: HOUSES.area, "size": np.where(HOUSES.area > 90, label, "0")})
    table.assign(owner=[f"person {chr(65 + at)}x{at}" for at in range(60)], empty="").to_csv(
        "t.csv", index=False
    )
    assert "\x1b" not in run("fit", "t.csv", "-t", "size", "-o", "m.wlrn", "--set=effort=fast").out
    run("report", "m.wlrn", "--html", "r.html")
    page = Page(Path("r.html").read_text(encoding="utf-8"))
    assert not {"script", "b", "link", "a"} & {tag for tag, _ in page.tags}
    (picture,) = [attributes for tag, attributes in page.tags if tag == "img"]
    assert picture["src"].startswith("data:image/svg+xml")
    assert picture["alt"] == f"The effect of {name}"
    assert f"towards {label}" in page.text
    assert "log loss is" in " ".join(page.text.split())


def test_the_report_shows_kinds_and_measures_that_it_does_not_know(model):
    view = _view.view_of(model)
    view["columns"][0]["kind"], view["metric"] = "colour", "pinball_loss"
    text = " ".join(Page(_view.render("report.html", **view, charts=[])).text.split())
    assert "area colour" in text
    assert "the pinball loss is" in text


def test_models_from_python_are_served_too(run):
    Y = np.c_[HOUSES.price, -HOUSES.area]
    model = BasisRegressor(**MAP).fit(HOUSES[["area"]].to_numpy(), Y)
    model.save("m.wlrn")
    HOUSES[["area"]].to_csv("t.csv", index=False)
    rows = records(run("predict", "m.wlrn", "t.csv").out)
    assert numbers(rows, "prediction_2") == model.predict(HOUSES[["area"]])[:, 1].tolist()
    assert "Which columns matter" in run("report", "m.wlrn", "--html").out


def test_formula_finds_a_law_and_saves_it(run):
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (30, 2)).round(2))
    table.columns = ["width", "height"]
    table.assign(area=table.width * table.height).to_csv("t.csv", sep=";", decimal=",", index=False)
    said = run("formula", "t.csv", "-t", "area", "-o", "f.wlrn", "--set", "generations=2")
    assert said.out.splitlines()[1] == "area = width*height"
    assert run("report", "f.wlrn").out.startswith("y = width*height\n")
    rows = records(run("predict", "f.wlrn", "t.csv").out)
    np.testing.assert_allclose(numbers(rows, "prediction"), table.width * table.height)


@pytest.mark.skipif(os.name != "posix", reason="it uses a shell's pipes")
def test_it_works_in_pipes():
    write("long.csv", HEADER + 50 * "".join(LINES))  # more than a pipe holds
    script = f"""cat houses.csv | "$@" fit - -t price -o - {" ".join(QUICK)} 2> report.txt |
        "$@" predict - long.csv | head -2"""
    done = subprocess.run(["sh", "-c", script, "sh", *COMMAND], capture_output=True, text=True)
    (row,) = records(done.stdout)
    assert done.stderr == ""
    assert Path("report.txt").read_text().startswith("Regression of price")
    expected = BasisRegressor(**MAP).fit(X, HOUSES.price).predict(X)[0]
    assert float(row["prediction"]) == pytest.approx(expected)
