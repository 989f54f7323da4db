"""Trains the networks of house:expert from nothing, by self-play with PPO. It needs PyTorch.

    python -m scripts.train_expert weights.npz

If it is stopped, the same command goes on from the checkpoint that it keeps beside the output.
When it has finished, move the file to bots/house/expert/analyst/.
"""

import argparse
import pickle
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from bots.house.expert.analyst.public_features import Floats, PublicFeatures
from bots.house.expert.analyst.views import CARD_SLOTS, SLOT_COUNT, OpenView, SeatView
from scripts.train_expert import self_play
from spades import Rules, encoding

HIDDEN_SIZES = {"policy": (320, 256, 160), "value": (320, 256, 128), "belief": (192, 160)}
# Each update plays this many classic rounds, and as many under each of two other rule sets.
CLASSIC_ROUNDS, VARIANT_ROUNDS = 1280, 448
BATCH_SIZE = 6144
# The belief network learns quickly, so it gets only this part of each batch.
BELIEF_BATCH_SIZE = 768
CLIP = 0.2
# The entropy bonus, in hundreds of points, at the start and at the end.
ENTROPY = (0.012, 0.003)
# A nil fails until its play has been learnt, and would then never be tried again. So a bonus for
# its log-probability keeps it alive. It fades during the first half of the training.
NIL_BONUS = 0.01
NIL_SLOTS = [
    CARD_SLOTS + encoding.encode_action(each) - encoding.CARD_COUNT
    for each in (0, "nil", "blind_nil")
]


class Network:
    """A multilayer perceptron and its optimisers. It computes in bfloat16, which is much faster."""

    def __init__(self, sizes: tuple[int, ...], rate: float) -> None:
        self.layers, self.rate = [nn.Linear(*pair) for pair in pairwise(sizes)], rate
        *hidden, last = self.layers
        for layer in hidden:
            nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(last.weight)
        matrices = [layer.weight for layer in hidden]
        self.optimisers = [
            torch.optim.Muon(
                matrices, weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.Adam(
                [last.weight, *(layer.bias for layer in self.layers)], betas=(0.9, 0.99)
            ),
        ]

    def __call__(self, inputs: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            for layer in self.layers[:-1]:
                inputs = layer(inputs).relu_()
            outputs: Tensor = self.layers[-1](inputs)
        return outputs.float()

    def predict(self, inputs: Floats) -> Floats:
        # PyTorch prepares a kernel for each shape, so the number of rows is rounded up.
        padded = torch.zeros(-(-len(inputs) // 64) * 64, inputs.shape[1], dtype=torch.bfloat16)
        padded[: len(inputs)] = torch.from_numpy(inputs)
        with torch.no_grad():
            return np.asarray(self(padded)[: len(inputs)].numpy())

    def learn(self, loss: Tensor, rate_share: float) -> float:
        torch.autograd.backward(loss)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.rate * rate_share
            optimiser.step()
            optimiser.zero_grad()
        return float(loss.item())


def compute_policy_loss(network: Network, batch: dict[str, Tensor], progress: float) -> Tensor:
    logs = network(batch["seen"]).masked_fill(~batch["mask"], -60).log_softmax(1)
    ratio = (logs.gather(1, batch["slot"][:, None])[:, 0] - batch["log_probability"]).exp()
    advantage = batch["advantage"]
    gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    entropy = -(logs.exp() * logs).sum(1) * float(np.interp(progress, (0, 1), ENTROPY))
    nils = (logs[:, NIL_SLOTS] * batch["mask"][:, NIL_SLOTS]).sum(1)
    nils = nils * NIL_BONUS * max(1 - 2 * progress, 0.01) ** 2
    return -(gain * ~batch["is_random"] + entropy + nils).mean()


def compute_value_loss(network: Network, batch: dict[str, Tensor]) -> Tensor:
    errors = (network(batch["everything"]) - batch["target"]).square().mean(1)
    return (errors * ~batch["is_random"]).mean()


def compute_belief_loss(network: Network, batch: dict[str, Tensor]) -> Tensor:
    """Return the cross-entropy of where each unseen card is."""
    piles = batch["piles"][:BELIEF_BATCH_SIZE].view(BELIEF_BATCH_SIZE, 4, -1).float()
    logs = network(batch["seen"][:BELIEF_BATCH_SIZE]).view(piles.shape).log_softmax(1)
    return -(logs * piles).sum() / piles.sum()


def build_networks(random: np.random.Generator, rate: float) -> dict[str, Network]:
    rounds = self_play.deal(Rules(), 1, random)
    public = PublicFeatures(rounds)
    seen, everything = (view(rounds).encode(public).shape[1] for view in (SeatView, OpenView))
    ends = {"policy": (seen, SLOT_COUNT), "value": (everything, 8), "belief": (seen, 256)}
    return {
        name: Network((inputs, *HIDDEN_SIZES[name], outputs), rate)
        for name, (inputs, outputs) in ends.items()
    }


def collect_examples(
    networks: dict[str, Network], random: np.random.Generator
) -> dict[str, Tensor]:
    tables = [(Rules(), CLASSIC_ROUNDS)]
    tables += [(self_play.choose_variant(random), VARIANT_ROUNDS) for _ in range(2)]
    policy, value = networks["policy"].predict, networks["value"].predict
    steps = [
        step
        for rules, n in tables
        for step in self_play.play(self_play.deal(rules, n, random), policy, value, random)
    ]
    examples = {}
    for name in steps[0]:
        parts = [torch.from_numpy(step[name]) for step in steps]
        is_input = name in ("seen", "everything")
        examples[name] = torch.cat([part.bfloat16() for part in parts] if is_input else parts)
    return examples


def save(networks: dict[str, Network], path: Path) -> None:
    arrays = {}
    for name, network in networks.items():
        for index, layer in enumerate(network.layers):
            arrays[f"{name}_weights_{index}"] = layer.weight.detach().T.half().contiguous().numpy()
            arrays[f"{name}_biases_{index}"] = layer.bias.detach().half().numpy()
    np.savez(unfinished := path.with_suffix(".tmp.npz"), **arrays)
    unfinished.replace(path)


def load_checkpoint(
    path: Path, seed: int, rate: float
) -> tuple[int, np.random.Generator, dict[str, Network]]:
    """Return the updates made, the random numbers and the networks. At first they are new."""
    if path.exists():
        done, random, networks, torch_state = pickle.loads(path.read_bytes())
        torch.set_rng_state(torch_state)
        for network in networks.values():
            network.rate = rate
        return done, random, networks
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    return 0, random, build_networks(random, rate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .npz file for the weights")
    parser.add_argument("--updates", type=int, default=1400)
    parser.add_argument("--rate", type=float, default=2e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    checkpoint, start = options.output.with_suffix(".checkpoint"), time.monotonic()
    done, random, networks = load_checkpoint(checkpoint, options.seed, options.rate)
    policy, value, belief = networks.values()
    for update in range(done + 1, options.updates + 1):
        examples, progress = collect_examples(networks, random), (update - 1) / options.updates
        order = torch.randperm(len(examples["slot"]))
        for rows in order[: len(order) // BATCH_SIZE * BATCH_SIZE].split(BATCH_SIZE):
            batch = {name: values.index_select(0, rows) for name, values in examples.items()}
            losses = (
                policy.learn(compute_policy_loss(policy, batch, progress), 1 - progress),
                value.learn(compute_value_loss(value, batch), 1 - progress),
                belief.learn(compute_belief_loss(belief, batch), 1 - progress),
            )
        if update % 10 == 0 or update == options.updates:
            save(networks, options.output)
            unfinished = checkpoint.with_suffix(".tmp")
            unfinished.write_bytes(pickle.dumps((update, random, networks, torch.get_rng_state())))
            unfinished.replace(checkpoint)
            report = ", ".join(
                f"{name} {loss:.4f}" for name, loss in zip(networks, losses, strict=True)
            )
            print(
                f"Update {update}, {time.monotonic() - start:.0f} s. Losses: {report}", flush=True
            )
    checkpoint.unlink()


if __name__ == "__main__":
    main()
