"""Saying why a run has failed."""

from nesy.perception.models import Model
from nesy.training.checkups import Gain, Usage

_ADVICE = "try more examples or epochs, another seed, or a few labelled percepts (labelled=)"


def sentences(gain: Gain, found: dict[Model, Usage], unseen: Gain | None, count: int) -> list[str]:
    """From the `gain` on the training examples, and that on so many `unseen` ones, if any."""
    constant = [
        f"The network of {model.name} gives every training percept the same label, so it has "
        "learned nothing about them. Check that the percepts differ and that the examples call "
        f"for several labels, then {_ADVICE}."
        for model, own in found.items()
        if own.constant
    ]
    chance = [_at_chance("the examples", gain)] if gain.at_chance and not constant else []
    if unseen is not None:  # they would have been trained on, had the networks ever beaten chance
        chance = [_at_chance(f"{count:,} examples, which were kept from training,", unseen)]
    unused = [
        f"The examples fit poorly (a loss of {gain.loss:.3g}, against {gain.chance:.3g} by "
        f"chance), and the network of {model.name} never gives the label(s) "
        f"{', '.join(map(str, own.unused))}. Unless no percept has those, it has merged some "
        f"classes: {_ADVICE}."
        for model, own in found.items()
        if gain.poor and own.unused and not own.constant
    ]
    return constant + chance + unused


def _at_chance(examples: str, gain: Gain) -> str:
    return (
        f"The networks fit {examples} no better than chance: a loss of {gain.loss:.3g}, against "
        f"{gain.chance:.3g} without looking at the percepts. Check that each observation goes "
        f"with its own percepts and that the program says how, then {_ADVICE}."
    )
