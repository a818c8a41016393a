"""`nesy demo`: both halves of nesy, with nothing to download."""

import textwrap
from pathlib import Path

import nesy
from nesy.cli.options import SEED, command, output
from nesy.cli.shell import command_line

_DEALS = 3  # times that the 1,437 training images are dealt into pairs
_PICTURES = {3: "three.png", 5: "five.png"}


@command(output("FOLDER", "for the model and two images", default=Path("nesy-demo")), SEED)
def demo(out: Path, seed: int) -> None:
    """Learn digits from their sums and a rule from examples."""
    from nesy.storage import check_target

    check_target(out / "model")
    kb = nesy.load_kb(nesy.bundled("kb/demo.pl"))
    _learn_digits(kb, out, seed)

    print("\n2. A rule from examples. Given one family's tree, and who in it is whose aunt:\n")
    print(textwrap.indent(str(kb.learn("aunt/2", seed=seed)), "   "))
    found = sorted(answer["X"] for answer in kb.query("aunt(pia, X)"))
    print(f"\n   In a family it has no examples of, pia is the aunt of {' and '.join(found)}.")

    kb.save(out / "model")
    three, five = (str(out / name) for name in _PICTURES.values())
    print(
        f"\n3. Both are saved. Open them in Prolog:\n\n   {command_line('repl', out / 'model')}\n"
    )
    for goal in (
        nesy.Term("addition", three, five, nesy.Var("Sum")),
        nesy.Term("why", nesy.Term("addition", three, five, 9)),
        "aunt(Aunt, vic)",
        "listing(aunt)",
    ):
        print(f"   ?- {goal}.")


def _learn_digits(kb: "nesy.KnowledgeBase", out: Path, seed: int) -> None:
    print("1. Digits from their sums. No image is labelled; the program only knows that\n")
    print("   addition(X, Y, Sum) :- digit(X, A), digit(Y, B), Sum is A + B.\n", flush=True)
    import torch
    from PIL import Image

    images, labels = nesy.datasets.digits("train")
    deals = (nesy.datasets.pair_sums(images, labels, seed=seed + n) for n in range(_DEALS))
    sums = [row for deal in deals for row in deal]
    torch.manual_seed(seed)
    kb.bind("digit", nesy.ConvNet(10, shape=(1, 8, 8)))
    kb.fit("addition", sums, epochs=4, seed=seed)

    images, labels = nesy.datasets.digits("test")
    score = kb.evaluate("digit", list(zip(images, labels, strict=True)), likelihood=False)
    print(f"\n   From {len(sums):,} sums, it reads {score.accuracy:.1%} of the unseen digits.")
    out.mkdir(parents=True, exist_ok=True)
    for digit, name in _PICTURES.items():
        alike = images[labels == digit]
        typical = (alike - alike.float().mean(0)).square().sum((1, 2)).argmin()
        Image.fromarray(alike[typical].numpy()).save(out / name)
