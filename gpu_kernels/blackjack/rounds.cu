// From hand tables to a case's results, with exact splits, so that the tables need not leave the GPU.
//
// A value is the net win times W of the cards seen: for standing or hitting, the return less the stake, and twice that for
// a double. A split's value is a weighted sum of one hand's, over second cards and removals. The round's is the sum over
// all first deals of the best option's value, less what a checked natural takes. solver/blackjack/values has the same in NumPy.

// Standing, hitting and doubling, and the chances that go with them.
struct Options {
    double values[3], dealt, live, played;
};

// For the cards `first` and `second`, with `gone` more of the first's rank in other hands.
__device__ Options options_of(const Shoe& shoe, const Round& round, const double* table, int slot_count, int slot,
                              int first, int second, int gone, int upcard) {
    double dealt = shoe.ways(ALL_RANKS, gone + 3);
    for (int rank = 0; rank < 10; ++rank)
        dealt *= shoe.ways(rank, (rank == first) * (gone + 1) + (rank == second) + (rank == upcard));
    double live = dealt;
    if (upcard == ACE || upcard == TEN) {
        const int rank = ACE + TEN - upcard;
        live *= shoe.no_natural(upcard, gone + 3, (rank == first) * (gone + 1) + (rank == second));
    }
    const double played = round.checked[upcard] ? live : dealt;
    const double* returns = table + slot * 10 + upcard;
    const double standing = slot == NATURAL ? round.blackjack_pays * live : returns[STAND * slot_count * 10] - played;
    const double hitting = returns[HIT * slot_count * 10] - played;
    return {{standing, hitting, 2 * (returns[DRAW_ONE * slot_count * 10] - played)}, dealt, live, played};
}

// The best of the options so far; the earlier one wins a tie. A fixed strategy takes its own.
struct Choice {
    double value, margin;
    int action, fixed;
    __device__ void offer(int other, double other_value, bool allowed) {
        if (fixed < 0 ? allowed && other_value > value + margin : other == fixed) value = other_value, action = other;
    }
};

__device__ int opening_of(int one, int other) {
    const int low = min(one, other);
    return low * (19 - low) / 2 + max(one, other);
}

__device__ double split_value(const Shoe& shoe, const Round& round, const double* table, int slot_count, int pair,
                              int upcard, const double* weights, const unsigned char* after_split) {
    double total = 0;
    for (int removed = 0; removed < 2 * round.limit[pair] - 3; ++removed) {
        // The hand whose choice this one repeats: the unsplit one, or one with fewer pair cards gone.
        const int source = min(removed + 1, round.choosing);
        for (int second = 0; second < 10; ++second) {
            const int slot = OPENING_COUNT + 10 * pair + second, own_slot = slot + removed * SLOTS_PER_REMOVAL;
            const int source_slot = source ? slot + (source - 1) * SLOTS_PER_REMOVAL : opening_of(pair, second);
            const Options model = options_of(shoe, round, table, slot_count, source_slot, pair, second, source, upcard);
            const int fixed = round.fixed < 0 ? -1 : after_split[(own_slot - OPENING_COUNT) * 10 + upcard];
            Choice choice{model.values[STAND], TIE * model.played, STAND, fixed};
            choice.offer(HIT, model.values[HIT], round.split_hit[pair]);
            choice.offer(DOUBLE, model.values[DOUBLE], round.split_double[10 * pair + second]);
            const Options own = options_of(shoe, round, table, slot_count, own_slot, pair, second, removed + 1, upcard);
            const double value = choice.action == STAND ? own.values[STAND] : choice.action == HIT ? own.values[HIT] : own.values[DOUBLE];
            total += weights[(removed * (MOST_SPLIT_HANDS + 1) + round.limit[pair]) * 2 + (second == pair)] * value;
        }
    }
    return total;
}

// A cell that does not exist is 0 / 0.
__device__ double expected(double value, double played, bool allowed) {
    const double exists = allowed && played > 0;
    return exists * value / (exists * played);
}

// Grid: (case).
extern "C" __global__ void __launch_bounds__(THREADS) finish_rounds(
    const double* __restrict__ ways, const int* __restrict__ sizes, int shoe_count, const Play* __restrict__ plays,
    const Round* __restrict__ rounds, const Case* __restrict__ cases,
    const double* __restrict__ tables, int slot_count,
    const double* __restrict__ weights,              // [removal, limit, the second card is of the pair's rank]
    const unsigned char* __restrict__ fixed_actions,  // [strategy, slot, upcard], over every slot that can be
    double* __restrict__ round_ev, double* __restrict__ split_ev, signed char* __restrict__ best_action,
    int with_hands, double* __restrict__ stand_ev, double* __restrict__ hit_ev, double* __restrict__ double_ev)
{
    __shared__ double splits[100];
    __shared__ double worth[OPENING_COUNT * 10];

    const Case own_case = cases[blockIdx.x];
    const Round& round = rounds[own_case.round];
    const Shoe shoe(ways, sizes, shoe_count, plays[own_case.play].shoe);
    const double* table = tables + 1LL * own_case.play * ROOTS * slot_count * 10;
    fixed_actions += max(round.fixed, 0) * 10LL * MOST_SLOTS;
    for (int cell = threadIdx.x; cell < 100; cell += THREADS)
        splits[cell] = split_value(shoe, round, table, slot_count, cell / 10, cell % 10, weights, fixed_actions + OPENING_COUNT * 10);
    __syncthreads();

    for (int cards = threadIdx.x; cards < 1000; cards += THREADS) {
        const int first = cards / 100, second = cards / 10 % 10, upcard = cards % 10, hand = opening_of(first, second);
        if (first > second) continue;
        const Options own = options_of(shoe, round, table, slot_count, hand, first, second, 0, upcard);
        const double forfeited = hand == NATURAL ? 0 : own.dealt - own.played, split = splits[10 * first + upcard];
        const bool may_split = first == second && round.limit[first] > 1;
        Choice choice{own.values[STAND], TIE * own.played, STAND, round.fixed < 0 ? -1 : fixed_actions[10 * hand + upcard]};
        choice.offer(HIT, own.values[HIT], true);
        choice.offer(DOUBLE, own.values[DOUBLE], round.may_double[hand]);
        choice.offer(SPLIT, split, may_split);
        const double giving_up = round.early[upcard] ? forfeited - own.dealt / 2 : own.live / 2 - own.played;
        choice.offer(SURRENDER, giving_up, round.late[upcard] || round.early[upcard]);

        worth[10 * hand + upcard] = (first == second ? 1 : 2) * (choice.value - forfeited);
        const long long cell = (blockIdx.x * 1LL * OPENING_COUNT + hand) * 10 + upcard;
        best_action[cell] = own.played > 0 || choice.action == SURRENDER ? choice.action : NO_ACTION;
        if (with_hands) {
            stand_ev[cell] = expected(own.values[STAND], own.played, true);
            hit_ev[cell] = expected(own.values[HIT], own.played, true);
            double_ev[cell] = expected(own.values[DOUBLE], own.played, true);
        }
        if (first == second) split_ev[blockIdx.x * 100LL + 10 * first + upcard] = expected(split, own.played, may_split);
    }
    __syncthreads();

    if (threadIdx.x == 0) {
        double total = 0;
        for (int cell = 0; cell < OPENING_COUNT * 10; ++cell) total += worth[cell];
        round_ev[blockIdx.x] = total;
    }
}
