"""`kb.layer` on sums of numbers, beside a convolution of distributions written by hand.

python benchmarks/layer.py

Each figure is the CPU time of one forward and backward pass over 64 sums, on one thread.
"""

import time

import torch
from torch import nn
from torch.nn import functional as F

import nesy

BATCH = 64


def by_hand(network, xs, ys):
    def number(images):
        digits = network(images.flatten(0, 1)).softmax(1).view(BATCH, -1, 10)
        chances = digits[:, 0]
        for digit in digits.unbind(1)[1:]:
            chances = (chances[:, :, None] * digit[:, None]).flatten(1)
        return chances

    a, b = number(xs), number(ys)
    return F.conv1d(a[None], b.flip(1)[:, None], padding=a.shape[1] - 1, groups=BATCH)[0].log()


def milliseconds(function, *arguments, repeats=20):
    start = time.process_time()
    for _ in range(repeats):
        F.nll_loss(function(*arguments), torch.arange(BATCH) % 19).backward()
    return 1000 * (time.process_time() - start) / repeats


def main():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    for network, shape in ((nn.Linear(10, 10), (10,)), (nesy.LeNet(10), (1, 28, 28))):
        for digits in (1, 2, 3):
            kb = nesy.load_kb("benchmarks/programs/numbers.pl", networks={"digit": network})
            layer = kb.layer("add", outputs=range(2 * 10**digits - 1))
            xs, ys = torch.rand(2, BATCH, digits, *shape)
            first = milliseconds(layer, xs, ys, repeats=1)
            gap = (layer(xs, ys) - by_hand(network, xs, ys)).abs().max()
            print(
                f"{type(network).__name__:<6} {digits} digit(s): first call {first:6.0f} ms, then "
                f"{milliseconds(layer, xs, ys):5.1f} ms; by hand "
                f"{milliseconds(by_hand, network, xs, ys):5.1f} ms; they differ by {gap:.0e}"
            )


if __name__ == "__main__":
    main()
