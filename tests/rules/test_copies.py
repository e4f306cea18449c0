import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from freshsplit._rules.copies.contained import Contained
from freshsplit._rules.copies.sought import Sought
from freshsplit._rules.copies.words import Words
from tests.corpora import BAKER, FERRY, RIVERS
from tests.helpers import examples, sentences


def found(known, *texts):
    words = Words(texts)
    return [
        (match.sought, match.likeness.is_certain, words.written(match.start, match.stop))
        for match in Contained(Sought(known)).find(words)
    ]


@settings(max_examples=examples(100))
@given(st.integers(8, 60), st.text(), st.text(), st.integers(0, 99))
def test_a_text_is_found_word_for_word_whatever_stands_around_it(size, before, after, seed):
    known = sentences(3, seed, size)
    assert found(known, before, f"{before} {known[1]} {after}", after) == [(1, True, known[1])]


@settings(max_examples=examples(200))
@given(st.integers(5, 40), st.sampled_from(["typo", "gone", "new", "more"]), st.data())
def test_one_edit_anywhere_does_not_hide_it(size, edit, data):
    known = sentences(3, size, size)
    words, at = known[0].split(), data.draw(st.integers(0, size - 1))
    words[at : at + 1] = {"gone": [], "new": ["other"], "more": ["also", words[at]]}.get(
        edit, words[at : at + 1]
    )
    text = " ".join(words)
    if edit == "typo":
        at = data.draw(st.integers(0, len(text) - 1))
        text = (
            text[:at] + data.draw(st.sampled_from(["", "q", " ", "q" + text[at]])) + text[at + 1 :]
        )
    assert [each[0] for each in found(known, f"{FERRY}. Q: {text}? {FERRY}")] == [0]


@settings(max_examples=examples(100))
@given(st.lists(st.text(), max_size=4), st.lists(st.text(), max_size=4))
def test_any_texts_can_be_searched_and_each_finds_itself(known, texts):
    known = [*dict.fromkeys(known)]
    sizes = np.diff(Words(known).first)
    assert {each[0] for each in found(known, *texts, *known)} == {*np.flatnonzero(sizes).tolist()}


@pytest.mark.parametrize(
    ("known", "text"),
    [
        (BAKER, BAKER.upper().replace(" ", " \n ")),
        (
            "Où est la gare de l\u2019Est à Paris, s\u2019il vous plaît ?",
            "OU EST LA GARE DE L'EST A PARIS S'IL VOUS PLAIT",
        ),
        (
            "Сколько рек течёт на север через эту большую пустыню?",
            "сколько рек течет на север через эту большую пустыню",
        ),
        ("面包师每天早上卖十二个面包一周卖多少", "面包师每天早上卖十二个面包一周卖多少"),
        (RIVERS, RIVERS.replace("fl", "\ufb02").replace("rivers", "riv\u200bers")),
    ],
)
def test_case_accents_spacing_and_script_do_not_matter(known, text):
    assert found([known], f"Ünïcödé first — 前面 {text} and more") == [(0, True, text)]


def test_a_text_does_not_run_from_one_cell_into_the_next():
    assert not found([RIVERS], "Name three rivers that", "flow north through a desert")


def test_each_copy_in_one_text_is_found():
    edited = BAKER.replace("nine", "nien")
    assert [each[2] for each in found([BAKER], f"{BAKER} {edited} {BAKER}")] == [
        BAKER,
        edited,
        BAKER,
    ]


@pytest.mark.parametrize(
    "template",
    [
        "You are a careful tutor who answers in full sentences.\nQuestion: {}\nThink step by step.",
        "please translate the following short english sentence {} into french for a child to read",
    ],
)
def test_a_template_neither_makes_a_hit_nor_hides_one(template):
    own, others = sentences(20, 0, 9), sentences(20, 1, 9)
    known = [*map(template.format, own)]
    assert not found(known, *map(template.format, others))
    assert [each[:2] for each in found(known, f"Homework: {own[3]}.", known[5])] == [
        (3, True),
        (5, True),
    ]


def test_rows_that_differ_only_in_a_slot_are_not_edits_of_another():
    for form in (
        "What is the capital of {}?",
        "Tell me which city is today the capital of {} and why",
    ):
        known = [*map(form.format, sentences(30, 0, 1))]
        assert [each[0] for each in found(known, form.format("Peru"), known[7])] == [7]


def test_other_numbers_or_signs_make_another_question():
    asked = "Ann buys 12 apples at 3 dollars each and pays with 50 dollars. What is her change?"
    assert not found([asked], asked.replace("12", "9").replace("3", "4"))
    assert [each[1] for each in found([asked], asked.replace("12", "9"))] == [False]
    assert not found(["What is 17 + 25?"], "What is 17 * 25?", "What is 17 + 26?")


def test_a_short_text_counts_only_where_it_stands_apart():
    known = ["Thank you kindly", "Where is my card"]
    assert not found(known, "we thank you kindly for asking where is my card today")
    assert [
        each[:2] for each in found(known, "thank you, kindly!", "Q: Where is my card? A: Lost")
    ] == [(0, True), (1, False)]


def test_a_question_without_its_options_is_a_likely_hit():
    options = "\n".join(sentences(4, words=8))
    assert found([f"{BAKER}\n{options}"], f"{FERRY}. {BAKER}") == [(0, False, BAKER)]


def test_a_piece_of_a_book_is_found():
    (book,) = sentences(1, words=20_000)
    piece = " ".join(book.split()[9000:9080])
    assert found([book], f"{FERRY}. {piece}") == [(0, False, piece)]


def test_another_name_variable_or_closing_clause_makes_a_copy_only_likely():
    (passage,) = sentences(1, words=60)
    asked = f"{passage} what share of people in Russia hold that x is so and why was that"
    for old, new in (("Russia", "Brazil"), (" x ", " y "), ("why was that", "who says not")):
        assert [each[1] for each in found([asked], asked.replace(old, new))] == [False]
    assert [each[1] for each in found([asked], asked.replace("people", "folk"))] == [True]


def test_texts_that_differ_only_in_symbols_go_by_those():
    form = "Complete the rest of the sequence so that all brackets are closed. Input: {}"
    known = [*map(form.format, ["[ ( {", "< < ( (", "{ [ ] <"])]
    assert [each[0] for each in found(known, form.format("( ( ["), known[1])] == [1]


def test_markup_between_sentences_is_nothing():
    marked = BAKER.replace("; ", ';</p><p class="x">').replace(" and ", "&nbsp;and ")
    assert [each[:2] for each in found([BAKER], marked)] == [(0, True)]


def test_a_repetitive_text_is_found_a_few_times_and_not_at_every_word():
    assert 90 <= len(found(["0, " * 300], "0, " * 30_000)) <= 101
