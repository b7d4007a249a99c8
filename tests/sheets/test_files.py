"""Box exports and plain sheets, through the one reader."""

import csv
import io
from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evocp import EvocpError
from evocp.inference.formula import Formula
from evocp.inference.prediction import read_options
from evocp.sheets.results.csv_result import write_csv
from evocp.sheets.results.sheet_result import SheetResult
from evocp.sheets.rows import read_batch
from evocp.sheets.sheet import read_sheet
from tests.support import reference
from tests.support.commands import evocp
from tests.support.http import assert_problem
from tests.support.reference import form_named, read_csv

CLEAN = [
    ["species", "cp", "hp", "level", "note"],
    ["Évoli", "770", "111", "27.0", "déjà vu, twice"],
    ["Salamèche", "885", "100", "33.5", ""],
    ["Flabébé", "1000", "", "", 'a "b"'],
]
GENIE = (
    "Name,Form,Pokemon Number,Gender,CP,HP,Atk IV,Def IV,Sta IV,"
    "Level Min,Level Max,Shadow/Purified,Dust,Weight\n"
)


@pytest.fixture(scope="module")
def predicted(rules):
    def predicted(content, encoding=None):
        content = content.encode() if isinstance(content, str) else content
        result = b"".join(
            write_csv(
                SheetResult(Formula(rules), read_sheet(content, encoding), read_options("all"))
            )
        )
        return list(csv.DictReader(io.StringIO(result.decode("utf-8-sig"), newline="")))

    return predicted


def saved(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def answers(lines):
    return [list(line.values())[list(line).index("row") :] for line in lines]


@pytest.mark.parametrize(
    ("name", "rows", "iv_columns"),
    [
        ("genie-2026", 2526, ("Atk IV", "Def IV", "Sta IV", "Level Min")),
        ("genie-2023", 1722, ("Atk IV", "Def IV", "Sta IV", "Level Min")),
        ("genie-french-layout", 5, ("Atq IV", "Déf IV", "Rés IV", "Niveau Min")),
        ("calcy-2023-layout", 11, ("ØATT IV", "ØDEF IV", "ØHP IV", "Level")),
        ("calcy-2026-layout", 11, ("ØATT IV", "ØDEF IV", "ØHP IV", "Level")),
    ],
)
def test_every_sample_export_goes_through_both_interfaces(
    server, rules, data, tmp_path, name, rows, iv_columns
):
    file = data / "boxes" / f"{name}.csv"
    done = evocp("predict", "--file", file, "--out", "out.csv", cwd=tmp_path)
    response = server.client.post(
        "/v1/predict/csv", content=file.read_bytes(), headers={"Content-Type": "text/csv"}
    )
    assert response.content == (tmp_path / "out.csv").read_bytes()
    assert (response.headers["x-rows"], response.headers["x-rows-failed"]) == (str(rows), "0")
    assert f"{rows:,} rows" in done.stderr

    lines = read_csv(response.text)
    assert {int(line["row"]) for line in lines} == set(range(1, rows + 1))
    exact = [
        line
        for line in lines
        if line["evolution"] and line[iv_columns[0]] and line.get("Unique?") != "0"
    ]
    assert exact
    for line in exact:
        *ivs, level = (float(line[column]) for column in iv_columns)
        assert int(line["predicted_cp"]) == reference.cp(
            form_named(rules, line["evolution"]), level, ivs
        )


@settings(max_examples=150)
@given(
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    case=st.sampled_from([str, str.upper, str.lower, str.title]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    decimal=st.sampled_from(".,"),
    above=st.lists(st.sampled_from([[], ["My box"], ["", "", ""], ["CP, by species"]]), max_size=3),
    gap=st.sampled_from([[], [[]], [["", " ", "", "", ""]]]),
    order=st.permutations(range(5)),
    rows=st.integers(2, 4),
)
def test_however_a_sheet_is_saved_it_gives_the_clean_result(
    predicted, separator, encoding, case, ending, quoting, decimal, above, gap, order, rows
):
    header, *body = [[case(row[at]).replace(".", decimal) for at in order] for row in CLEAN[:rows]]
    text = saved(
        [*above, header, *gap, *body, *gap], separator, lineterminator=ending, quoting=quoting
    )
    lines = predicted(text.encode(encoding))
    assert answers(lines) == answers(predicted(saved(CLEAN[:rows])))
    assert lines[0][case("note")] == case("déjà vu, twice")
    assert not any(line["error"] for line in lines)


@settings(max_examples=150)
@given(
    st.lists(
        st.lists(
            st.text(max_size=8) | st.sampled_from(["Pidgey", "366", "20", "1"]),
            min_size=1,
            max_size=9,
        ),
        max_size=6,
    )
)
def test_no_row_is_dropped_whatever_its_cells_hold(predicted, rows):
    header = ["species", "cp", "hp", "level", "stardust", "lucky", "form", "evolves_to"]
    lines = predicted(saved([header, *rows]), "utf-8")
    kept = [row for row in rows if "".join(row).strip()]
    assert sorted({int(line["row"]) for line in lines}) == list(range(1, len(kept) + 1))
    assert not any(cell.startswith(("=", "@")) for line in lines for cell in line.values())


def test_a_result_has_the_inputs_columns_and_a_line_for_each_later_stage(predicted):
    lines = predicted(
        "Model,species,cp,error\nx,Pidgey,366,y\nx,Mewtwo,2369,\nx,Pidgy,10,\nx,Pidgey,many,\nx,Pidgey,,\n"
    )
    assert list(lines[0]) == [
        *(
            "input_Model",
            "species",
            "cp",
            "input_error",
            "row",
            "model",
            "evolution",
            "predicted_cp",
        ),
        *("low", "high", "min", "max", "fits_little", "fits_great", "fits_ultra"),
        *("requires", "unboosted_cp", "provisional", "unevolved", "unevolved_min"),
        *("unevolved_max", "unevolved_provisional", "prediction_note", "error"),
    ]
    assert [(line["row"], line["evolution"], line["error"]) for line in lines] == [
        ("1", "Pidgeotto", ""),
        ("1", "Pidgeot", ""),
        ("2", "", ""),
        ("3", "", "Unknown species 'Pidgy'. Did you mean Pidgey?"),
        ("4", "", "cp: 'many' is not a number."),
        ("5", "", "cp is missing: give it, or else a level."),
    ]


def test_cells_stay_text_and_the_result_is_marked_as_utf8(server):
    cells = ["=best", "+1+1", "-2+3", "@x", " =1", "\t1", "-", "-5", "Nidoran♀ é"]
    content = saved([["species", "cp", "=note"], *(["Mewtwo", "2369", cell] for cell in cells)])
    response = server.client.post("/v1/predict/csv", content=content)
    assert response.content.startswith(b"\xef\xbb\xbf")
    written = [line["'=note"] for line in read_csv(response.text)]
    assert written == [*(f"'{cell}" for cell in cells[:6]), *cells[6:]]


def test_numbers_may_be_labelled_or_full_width(predicted):
    clean = answers(predicted("species,cp,hp,level\nPidgey,352,77,20\n"))
    for cells in ("CP352,77 HP,Lv 20", "３５２,７７,２０"):
        assert answers(predicted(f"species,cp,hp,level\nPidgey,{cells}\n")) == clean


def test_short_utf8_sheets_are_never_taken_for_windows_1252(predicted):
    for name, cp in product(
        ["Nidoran♂", "Nidoran♀", "Évoli", "Farfetch’d", "皮卡丘", "Flabébé"], range(100, 140)
    ):
        assert predicted(f"species,cp\n{name},{cp}\n")[0]["species"] == name


def test_a_stray_quote_costs_no_row_its_answer(predicted):
    notes = ['"Bob" jr', "plain", '"open', "plain", '"two\nlines"', 'a 6" tail']
    lines = predicted("species,cp,note\n" + "".join(f"Magikarp,100,{note}\n" for note in notes))
    assert [line["note"] for line in lines] == [
        "Bob jr",
        "plain",
        '"open',
        "plain",
        "two\nlines",
        'a 6" tail',
    ]
    assert {line["evolution"] for line in lines} == {"Gyarados"}


def test_a_level_may_be_a_range_and_a_name_may_stand_beside_its_dex_number(predicted):
    clean = predicted("species,cp,level,level max\nAlolan Vulpix,430,20,21.5\n")
    assert answers(predicted("Pokemon,Name,CP,Level\n37,Alolan Vulpix,430,20-21.5\n")) == answers(
        clean
    )
    assert clean[0]["evolution"] == "Alolan Ninetales"


def test_a_result_past_its_limit_is_refused(predicted, monkeypatch):
    monkeypatch.setattr("evocp.sheets.results.csv_result.MAX_RESULT_BYTES", 10_000)
    with pytest.raises(EvocpError, match="Split the file"):
        predicted("species,cp" + "," * 900 + "\n" + "Eevee,500\n" * 2)


def test_a_form_upload_is_told_to_send_the_file_itself(server):
    response = server.client.post("/v1/predict/csv", files={"file": b"species,cp\nPidgey,366\n"})
    assert_problem(response, 422, "invalid_file", "not a form")


def test_thousands_separators_are_read_where_there_are_no_fractions(predicted):
    clean = answers(predicted("species;cp;stardust\nRhyhorn;1467;6000\n"))
    for mark in ",.' \u202f":
        assert answers(predicted(f"species;cp;stardust\nRhyhorn;1{mark}467;6{mark}000\n")) == clean


@pytest.mark.parametrize(
    ("name", "form", "dex", "truth", "evolution"),
    [
        ("Darumaka", "Galarian", 554, "Galarian Darumaka", "Galarian Darmanitan"),
        ("Darmanitan", "Galarian Zen", 555, "Galarian Darmanitan (Zen)", ""),
        ("Burmy", "Trash", 412, "Burmy (Trash)", "Wormadam (Trash)"),
        ("Cheniti", "Cape Déchet", 412, "Burmy (Trash)", "Wormadam (Trash)"),
        ("Pitrouille", "Taille Normale", 710, "Pumpkaboo (Average)", "Gourgeist (Average)"),
        ("Pitrouille", "Ultra", 710, "Pumpkaboo (Super)", "Gourgeist (Super)"),
        ("Charizard", "Mega", 6, "Mega Charizard Y", ""),
        ("Tauros", "Paldea", 128, "Paldean Tauros (Aqua)", ""),
        ("Tauros", "Blaze", 128, "Paldean Tauros (Blaze)", ""),
        ("Deoxys", "Vitesse", 386, "Deoxys (Speed)", ""),
        ("Giratina", "", 487, "Giratina (Origin)", ""),
        ("Slowpoke", "Party Hat", 79, "Slowpoke", "Slowbro"),
        ("Ponyta Galarian Meloetta Hat Shadow", "", 77, "Galarian Ponyta", "Galarian Rapidash"),
        ("Basculin", "White-Striped", 550, "Basculin (White Striped)", ""),
        ("Oinkologne", "", 916, "Oinkologne (Female)", ""),
        ("Nidoran?", "", 29, "Nidoran♀", "Nidorina"),
        ("Purified Pidgey", "", 16, "Pidgey", "Pidgeotto"),
        ("H. Growlithe", "", 58, "Hisuian Growlithe", "Hisuian Arcanine"),
        ("Wooper", "Paldaen", 194, "Paldean Wooper", "Clodsire"),
        ("ヤドン", "ガラルのすがた", 79, "Galarian Slowpoke", "Galarian Slowbro"),
        ("Meowth", "Neue Art", 52, "Galarian Meowth", "Perrserker"),
        ("Tauros", "Flamboyante", 128, "Paldean Tauros (Blaze)", ""),
        ("Obstagoon", "Galarian", 862, "Obstagoon", ""),
        ("Nidoran", "", "", "Nidoran♀", "Nidorina"),
        ("", "", 16, "Pidgey", "Pidgeotto"),
        ("Sparky", "", "16.0", "Pidgey", "Pidgeotto"),
        ("Sparky", "", 16, "Pidgey", "Pidgeotto"),
    ],
)
def test_forms_are_mapped_by_rule(predicted, rules, name, form, dex, truth, evolution):
    stats = (form_named(rules, truth), 20, (3, 9, 14))
    line = predicted(
        f"{GENIE}{name},{form},{dex},♀,{reference.cp(*stats)},{reference.hp(*stats)},3,9,14,20,20,0,2500,\n"
    )[0]
    assert (line["evolution"], line["error"]) == (evolution, "")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("species,form,cp\nPidgey,Alola,300\n", "Unknown species 'Pidgey Alola'"),
        ("species,form,cp\nPumpkaboo,Whopping,500\n", "The form is unclear"),
        ("species,cp\nLycanroc-D,1500\n", "Is it Lycanroc (Midday) or Lycanroc (Dusk)?"),
        ("Nr,Name,CP,Unique?\n74,,528,1\n", "Is it Geodude or Alolan Geodude?"),
        ("species,cp\nMega Pidgey,300\n", "Unknown species 'Mega Pidgey'"),
        ("Pokemon,Форма,CP\n37,Alola,400\n", "The column 'Форма' says 'Alola'"),
        ("Pokemon,Name,Muoto,CP\n37,Vulpix,Alola,400\n", "The column 'Muoto' says 'Alola'"),
        ("Pokemon,Otus,CP\n37,Alolan Vulpix,400\n", "says 'Alolan Vulpix'"),
        ("Pokemon,Otus,CP\n37,Shadow Vulpix,400\n", "says 'Shadow Vulpix'"),
        ("Pokemon,Otus,CP\n1,Vulpix,400\n", "says 'Vulpix'"),
        ("species,cp\nCharizard,4000\n", "cannot have CP 4000"),
        ("species,cp\n10 Pidgeys,300\n", "Unknown species '10 Pidgeys'"),
        ("nr,species,cp\n16,Pidgy,300\n", "Unknown species 'Pidgy'"),
        ("species,cp\nRhyhorn,1,467\n", "more cells than the header"),
        ("species,cp,stardust,lucky\nPidgey,366,2500,maybe\n", "'maybe' is not yes or no"),
    ],
)
def test_an_unclear_row_is_not_guessed_at(predicted, text, error):
    (line,) = predicted(text)
    assert error in line["error"]


@pytest.mark.parametrize(
    "header",
    [
        "Index,Nome,Formato,Pokemon,PC",
        "Index,Nombre,Forma,Pokemon,PC",
        "Index,Nome,Forma,Pokemon,PL",
        "Index,名前,すがた,ポケモン,CP",
        "Index,이름,폼,포켓몬,CP",
        "Index,名稱,形態,寶可夢,CP",
    ],
)
def test_name_and_form_are_found_under_their_headings_in_the_games_languages(predicted, header):
    (line,) = predicted(f"{header}\n1,Vulpix,Alola,37,400\n")
    assert (line["evolution"], line["predicted_cp"]) == ("Alolan Ninetales", "1101")


def test_other_columns_that_agree_with_a_dex_number_do_no_harm(predicted):
    (line,) = predicted("Pokemon,Otus,Goal,Grade,Note,CP\n37.0,Vulpix,Ninetales,A,keep it,400\n")
    assert (line["evolution"], line["predicted_cp"]) == ("Ninetales", "1086")


@pytest.mark.parametrize(
    ("header", "size", "meant"),
    [
        ("Unique?", "XS", "Small"),
        ("Unique?", "M", "Average"),
        ("Unique?", "XL", "Large"),
        ("Unique?", "XXL Shadow", "Super"),
        ("Mine", "XL", "Super"),
    ],
)
def test_calcy_has_its_own_words_for_pumpkaboos_sizes(predicted, rules, header, size, meant):
    (line,) = predicted(f"Name,Level,IVs,{header}\nPumpkaboo {size},20,10/10/10,1\n")
    target = form_named(rules, f"Gourgeist ({meant})")
    assert line["evolution"] == target.name
    assert int(line["predicted_cp"]) == reference.cp(target, 20, (10, 10, 10))


def test_a_word_that_is_left_out_is_named_even_where_nothing_evolves(predicted):
    (line,) = predicted("species,cp\nLapras Scarf,1480\n")
    assert line["prediction_note"] == "evocp does not know 'scarf', and left it out."


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_heading_may_have_a_line_break(predicted, order, separator):
    rows = [["species", "my\nnote", "cp"], ["Magikarp", "x", "100"]]
    (line,) = predicted(saved([[row[at] for at in order] for row in rows], separator))
    assert (line["my\nnote"], line["evolution"]) == ("x", "Gyarados")


@pytest.mark.parametrize("sent", ["species,cp,hpPidgey,366,81", "species,cpPidgey,366"])
def test_a_file_whose_line_ends_curl_stripped_is_told_so(server, sent):
    assert_problem(
        server.client.post("/v1/predict/csv", content=sent), 422, "invalid_file", "--data-binary"
    )


def test_a_level_overrules_the_dust_and_a_misread_weight_costs_nothing(predicted):
    trusted = predicted(GENIE + "Pidgey,,16,,352,77,,,,19.5,20.5,0,,\n")
    assert answers(predicted(GENIE + "Pidgey,,16,,352,77,,,,19.5,20.5,0,200,.0m.\n")) == answers(
        trusted
    )
    assert int(trusted[0]["min"]) <= 633 <= int(trusted[0]["max"])


def test_without_a_level_the_dust_counts_at_the_rows_own_price(predicted):
    def bounds(text):
        return [(line["min"], line["max"]) for line in predicted(text)]

    plain = bounds("species,cp,hp,stardust\nPidgey,352,77,2500\n")
    assert plain != bounds("species,cp,hp\nPidgey,352,77\n")
    assert bounds(GENIE + "Pidgey,,16,,352,77,,,,,,1,3000,\n") == plain
    assert bounds("name,cp,hp,dust cost\nPidgey Purified,352,77,2250\n") == plain
    assert bounds("name,cp,hp,dust,ShadowForm\nPidgey,352,77,3000,2\n") == plain
    assert bounds("name,cp,dust\nLucky Machop,618,1100\n")[1] == ("1495", "1497")


def test_another_encoding_can_be_named(server, tmp_path):
    (tmp_path / "box.csv").write_bytes(content := "species,cp\nポッポ,366\n".encode("shift_jis"))
    response = server.client.post(
        "/v1/predict/csv", content=content, headers={"Content-Type": "text/csv; charset=Shift_JIS"}
    )
    done = evocp("predict", "--file", "box.csv", "--encoding", "shift_jis", cwd=tmp_path)
    assert read_csv(done.stdout) == read_csv(response.text)
    assert read_csv(done.stdout)[0]["evolution"] == "Pidgeotto"


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"", None, "The file is empty"),
        (b"name,hp\nPidgey,20\n", None, "no cp column"),
        (b"species,cp,CP\nPidgey,1,2\n", None, "more than one 'cp' column"),
        (b"\x89PNG\x81\x8d\x00\xd8\x00\xd8\x90", None, "Save it as CSV"),
        (b"species,cp\n", "klingon", "klingon"),
        (b"species,cp\n\xff", "utf-8", "cannot be read as 'utf-8'"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(predicted, content, encoding, message):
    with pytest.raises(EvocpError) as caught:
        predicted(content, encoding)
    assert message in caught.value.detail


@pytest.mark.parametrize(
    ("piece", "times", "limit"),
    [
        ("Pidgey,366\n", 260_000, "250,000 rows"),
        (",", 1001, "1,000 columns"),
        ("x", 10**6, "100,000 characters"),
    ],
)
def test_a_file_past_a_limit_is_refused(predicted, piece, times, limit):
    with pytest.raises(EvocpError, match=limit):
        predicted("species,cp\n" + piece * times)


def test_a_fault_late_in_a_file_leaves_the_old_result_alone(tmp_path):
    (tmp_path / "box.csv").write_text("species,cp\n" + "Mewtwo,2369\n" * 5000 + "," * 2000)
    (tmp_path / "out.csv").write_text("old")
    assert (
        "columns"
        in evocp("predict", "--file", "box.csv", "--out", "out.csv", cwd=tmp_path, status=1).stderr
    )
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["box.csv", "out.csv"]


@pytest.mark.parametrize("shadow_row", [0, 2500])
def test_a_status_in_one_name_of_a_long_file_is_kept(rules, shadow_row):
    rows = ["Zubat,131"] * 2501
    rows[shadow_row] = "Shadow Zubat,131"
    batch = read_batch(rules, read_sheet("\n".join(["species,cp", *rows]).encode()))
    assert batch.flag("shadow").nonzero()[0].tolist() == [shadow_row]
