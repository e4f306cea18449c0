"""Give a DSPy optimiser the open splits, and set its own score beside the sealed one.

    pip install dspy
    python examples/dspy_optimiser.py FILE --text COL --label COL [--model openai/gpt-4o-mini]

Without --model, a stand-in copies the answer of the most similar example in its prompt. It needs
no key, and like a real model it does better with some examples than with others.
"""

import argparse
import contextlib
import io
import logging
import re
import tempfile
import warnings

import dspy
from dspy.lm15 import Message, Response, TextPart, Usage

import freshsplit


class NearestExample:
    """A DSPy engine."""

    def complete(self, request):
        *shown, asked = (message.parts[0].text for message in request.messages)
        words = set(re.findall(r"\w+", asked.partition("</text>")[0].lower()))

        def likeness(example):
            own = set(re.findall(r"\w+", example[0].lower()))
            return len(words & own) / len(words | own)

        examples = zip(shown[::2], shown[1::2], strict=True)
        _, reply = max(examples, key=likeness, default=(None, "<answer>unknown</answer>"))
        usage = Usage(input_tokens=0, output_tokens=0, total_tokens=0)
        message = Message.assistant([TextPart(reply)])
        return Response(
            id=None, model="nearest", message=message, finish_reason="stop", usage=usage
        )


def optimise(ledger, text, label, candidates):
    """The optimiser gets train and validation. Test stays in the ledger."""
    train, validation = (
        [
            dspy.Example(text=row[text], answer=str(row[label])).with_inputs("text")
            for row in ledger.read(split).to_dict("records")
        ]
        for split in ("train", "validation")
    )
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        optimiser = dspy.BootstrapFewShotWithRandomSearch(
            lambda example, output, trace=None: output.answer == example.answer,
            num_candidate_programs=candidates,
        )
        best = optimiser.compile(dspy.Predict("text -> answer"), trainset=train, valset=validation)
    ledger.look("validation", times=len(best.candidate_programs))
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file")
    parser.add_argument("--text", required=True)
    parser.add_argument("--label", required=True)
    parser.add_argument("--model", help="as dspy.LM takes it")
    parser.add_argument("--candidates", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    logging.getLogger("dspy").setLevel(logging.WARNING)
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    stand_in = {} if given.model else {"engine": NearestExample(), "cache": False}
    dspy.configure(lm=dspy.LM(given.model or "nearest", **stand_in), adapter=dspy.XMLAdapter())

    with tempfile.TemporaryDirectory() as folder:
        ledger = freshsplit.init(
            given.file,
            f"{folder}/splits",
            label=given.label,
            metric="exact_match",
            splits="train,validation=40,test=50%",
            seed=given.seed,
        )
        best = optimise(ledger, given.text, given.label, given.candidates)
        for split in ("validation", "test"):
            score = ledger.score(
                lambda text: best(text=text).answer, features=given.text, name="best", split=split
            )
            low, high = score.interval
            print(
                f"{split:10} {score.rows:5} rows  {score.value:.2f} (95%: {low:.2f} to {high:.2f})"
            )
        print(f"The optimiser tried {len(best.candidate_programs)} programs on validation.")


if __name__ == "__main__":
    main()
