"""The player's options, as a graph that depends on no shoe. The rules of play live here, and not in the kernels.

A node is a hand at which the player takes one of several options. Every option has a return of one form:

    factor * source(hand) + the sum of its children's returns

A node's return is that of the option taken. The source is nothing, W of the cards seen (DEALT), its part without a
dealer's natural (UNBEATEN), or the return of standing under one of the request's payouts (STANDING, STANDING + 1 ...).

    option           factor   source     children
    stand            1        STANDING
    hit                       NOTHING    the hand after each rank that does not bust it
    a charlie wins   2        UNBEATEN

The options of the two-card hands are the roots. They belong to no node: the kernels report them all, and values/
chooses among them, where doubling, splitting and surrender are known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from cutcard.solver.blackjack.cards import OPENING_COUNT, hard_total
from cutcard.solver.blackjack.payoffs import EVEN_MONEY
from cutcard.solver.blackjack.plan.hands import all_hands, grown_hands, opening_hands, run_bounds

NOTHING, DEALT, UNBEATEN, STANDING = range(4)
# The roots of a two-card hand. DRAW_ONE is one card and then standing, on a single stake.
STAND, HIT, DRAW_ONE = range(3)
ROOTS = 3

# Of equally good options, the first is taken.
NODE = np.dtype([("hand", "u2"), ("first_option", "u2"), ("end_option", "u2")], align=True)
OPTION = np.dtype(
    [("factor", "f8"), ("hand", "u2"), ("source", "u1"), ("draws", "u1"), ("child", "u2", (10,))], align=True
)


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: np.ndarray  # NODE, children first
    levels: np.ndarray  # where each hard total starts in `nodes`, then their count
    options: np.ndarray  # OPTION: the roots by [root, opening], and then each node's in turn


@cache
def decision_graph(charlie: int) -> Graph:
    """Graphs for different rules have the same nodes, and equally many options."""
    hands, grown = all_hands(), grown_hands()
    free, doubled = np.flatnonzero(hands["size"] > 2), np.flatnonzero(hands["size"] == 3)
    node_hands = np.concatenate([free, doubled])
    order = np.argsort(node_hands, kind="stable")
    node_of = np.zeros((2, len(hands)), int)
    node_of[0, free], node_of[1, doubled] = np.split(np.argsort(order), [len(free)])

    def standing(these: np.ndarray) -> np.ndarray:
        options = np.zeros(len(these), OPTION)
        options["hand"], options["factor"], options["source"] = these, 1, STANDING
        return options

    def drawing(these: np.ndarray, children: np.ndarray) -> np.ndarray:
        options = np.zeros(len(these), OPTION)
        options["hand"], options["child"], options["draws"] = these, children[grown[these]], (grown[these] >= 0).sum(1)
        return options

    stand, hit = standing(free), drawing(free, node_of[0])
    has_won = hands["size"][free] == charlie
    stand["factor"][has_won], stand["source"][has_won] = EVEN_MONEY["win"], UNBEATEN
    hit[has_won] = stand[has_won]

    owners = np.concatenate([node_of[0, free], node_of[0, free], node_of[1, doubled]])
    by_node = np.argsort(owners, kind="stable")
    roots = [standing(opening_hands()), drawing(opening_hands(), node_of[0]), drawing(opening_hands(), node_of[1])]
    options = np.concatenate([*roots, np.concatenate([stand, hit, standing(doubled)])[by_node]], dtype=OPTION)
    nodes, bounds = np.zeros(len(order), NODE), ROOTS * OPENING_COUNT + run_bounds(owners[by_node])
    nodes["hand"], nodes["first_option"], nodes["end_option"] = node_hands[order], bounds[:-1], bounds[1:]
    return Graph(nodes, run_bounds(hard_total(hands["cards"][nodes["hand"]])).astype(np.uint16), options)


def stacked(graphs: Sequence[Graph]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their nodes, levels and options, each with the graph as its first axis."""
    nodes = np.stack([graph.nodes for graph in graphs], dtype=NODE)
    return (
        nodes,
        np.stack([graph.levels for graph in graphs]),
        np.stack([graph.options for graph in graphs], dtype=OPTION),
    )


def roots_of(openings: np.ndarray) -> np.ndarray:
    """[root, opening]: the options of these two-card hands."""
    return OPENING_COUNT * np.arange(ROOTS)[:, None] + openings


def rooted_at(graph: Graph, hand: int) -> Graph:
    """With standing and hitting on a hand of three cards or more in place of those on the first two-card hand."""
    node, options = graph.nodes[graph.nodes["hand"] == hand][0], graph.options.copy()
    options[roots_of(np.zeros(1, int))[[STAND, HIT], 0]] = options[[node["first_option"], node["end_option"] - 1]]
    return replace(graph, options=options)


def taking_hits(graph: Graph, hits: np.ndarray) -> np.ndarray:
    """[..., option]: which options are taken, given whether [..., hand] hits. A node's hit is its last option."""
    nodes, taken = graph.nodes, np.zeros((*hits.shape[:-1], len(graph.options)), bool)
    chosen = np.where(hits[..., nodes["hand"]], nodes["end_option"] - 1, nodes["first_option"])
    np.put_along_axis(taken, chosen.astype(np.intp), True, axis=-1)
    return taken


def flows(graph: Graph, taken: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """[option, ...]: the weight that comes to each option, from `starts[root, opening, ...]` and along those `taken`.

    With a start of 1, that is the number of orders in which the cards lead there. The return of the start is then the
    sum over all options of flow * factor * source.
    """
    options, shape = graph.options, starts.shape[2:]
    found = np.zeros((len(options) + 1, *shape))
    found[: ROOTS * OPENING_COUNT] = starts.reshape(-1, *shape)
    # Each node gets one more parent, the row of zeros, so that none has an empty list.
    parents, ranks = np.nonzero(np.arange(10) < options["draws"][:, None])
    children = np.concatenate([options["child"][parents, ranks], np.arange(len(graph.nodes))])
    order = np.argsort(children.astype(np.uint16), kind="stable")
    parents = np.concatenate([parents, np.full(len(graph.nodes), len(options))])[order]
    first_parents = run_bounds(children[order])
    for start, end in zip(graph.levels[-2::-1].tolist(), graph.levels[:0:-1].tolist(), strict=True):
        nodes, bounds = graph.nodes[start:end], first_parents[start : end + 1]
        arriving = np.add.reduceat(found[parents[bounds[0] : bounds[-1]]], bounds[:-1] - bounds[0])
        own = slice(nodes[0]["first_option"], nodes[-1]["end_option"])
        found[own] = arriving.repeat(nodes["end_option"] - nodes["first_option"], axis=0) * taken[own]
    return found[:-1]
