"""A small set of questions, and ways to answer and grade it."""

import pandas as pd

from tests.helpers import copy_of, sentences

COUNT = 200
QUESTIONS = pd.DataFrame(
    {
        "id": range(COUNT),
        "question": sentences(COUNT, 1, words=8),
        "answer": sentences(COUNT, 2, words=2),
        "topic": ["maths", "law", "law", "art"] * (COUNT // 4),
    }
)
ANSWER_TO = dict(zip(QUESTIONS["question"], QUESTIONS["answer"], strict=True))


def quiz(data=QUESTIONS, ledger="splits", **settings):
    return copy_of(data, ledger, **{"label": "answer", "splits": "dev=50%,test=50%", **settings})


def answers(wrong=(), data=QUESTIONS):
    said = data["answer"].mask(data["id"].isin(wrong), "no idea")
    return pd.DataFrame({"id": data["id"], "prediction": said})


def scores(wrong=(), data=QUESTIONS):
    return pd.DataFrame({"id": data["id"], "score": (~data["id"].isin(wrong)).astype(int)})


def looks(ledger):
    return sum(each.freshness.looks for each in ledger.status().splits.values() if each.freshness)


def chat(asked, reply=None, system="Be kind.", keys=("role", "content"), user="user"):
    turns = [("system", system), (user, asked), *[("assistant", reply)] * bool(reply)]
    return [dict(zip(keys, turn, strict=True)) for turn in turns]
