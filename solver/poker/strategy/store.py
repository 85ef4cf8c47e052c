"""A solved spot's tables, as the arrays of the result `poker_strategy`."""

import numpy as np

from cutcard.gpu_kernels.poker.layout import DEAL, FOLD
from cutcard.solver.poker.kernels.numpy import decisions, reaches, strategy_of
from cutcard.solver.poker.model.cards import SUITS, SWAPS, names
from cutcard.solver.poker.model.showdowns import facing
from cutcard.solver.poker.model.spot import Plan
from cutcard.solver.poker.parameters import live_weights
from cutcard.solver.poker.results import STRATEGY

# A hand's value is a ratio, and float32 leaves nothing of it once blockers take all but this share of the reach.
_LEAST_FACING = 1e-5


def strategy_arrays(plan: Plan, action_values: np.ndarray, sums: np.ndarray) -> dict[str, np.ndarray]:
    parts: dict[str, list] = {field.name: [np.empty(0, field.dtype)] for field in STRATEGY.fields}

    def add(**arrays: object) -> None:
        for name, values in arrays.items():
            parts[name].append(np.ravel(np.asarray(values, parts[name][0].dtype)))

    spot, first_node, entries = plan.spot, 0, 0
    add(suit_swap=["".join(SUITS[suit] for suit in SWAPS[swap]) for swap in plan.runouts[0][0].symmetry])
    for player, own in enumerate(plan.players):
        add(hand_cards=[names(cards) for cards in own.cards.tolist()], hand_player=[player] * len(own.hands))
        add(hand_weight=live_weights(spot.board, spot.ranges[player])[own.hands])

    reach = [reaches(plan, player, sums, spot.kept_streets) for player in (0, 1)]
    for depth, street in enumerate(plan.streets[: spot.kept_streets]):
        nodes, positions = street.nodes, street.positions
        first_child = np.where(nodes["kind"] < FOLD, first_node + nodes["first_child"], -1)
        if depth + 1 < spot.kept_streets:
            first_child[nodes["kind"] == DEAL] = first_node + len(nodes) + plan.streets[depth + 1].lines["first_node"]
        add(node_kind=nodes["kind"], first_child=first_child, actions=nodes["actions"])
        add(node_action=[each.action for each in positions], node_amount=[max(each.totals) for each in positions])
        add(node_pot=[spot.betting.pot + 2 * each.before for each in positions])

        dealt = np.array([names(runout.dealt) for runout in plan.runouts[depth]], "S4")
        dead = [np.where(plan.live(depth, player), 0, np.nan)[:, None] for player in (0, 1)]
        for node, _, rows in decisions(plan, depth, 0, 1):
            player, position = int(nodes["kind"][node]), positions[node]
            frequency = strategy_of(plan.table(sums, depth, player)[:, rows]).swapaxes(0, 1) + dead[player]
            opposing = reach[1 - player][depth][nodes["reach"][node, 1 - player]]
            met = facing(plan, player, opposing)
            met[met <= _LEAST_FACING * opposing.sum(axis=1, keepdims=True) + 1e-20] = np.nan
            in_pots = 0.5 + plan.table(action_values, depth, player)[:, rows] / met[:, None] + dead[player]
            value = in_pots * spot.betting.pot + position.before + position.totals[player]
            if position.totals[0] != position.totals[1]:
                value[:, 0] = np.where(np.isnan(value[:, 0]), np.nan, 0)  # a fold, without its rounding
            add(decision_node=[first_node + node] * len(dealt), decision_cards=dealt, frequency=frequency, value=value)
            add(first_entry=entries + np.arange(len(dealt)) * frequency[0].size)
            entries += frequency.size
        first_node += len(nodes)
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}
