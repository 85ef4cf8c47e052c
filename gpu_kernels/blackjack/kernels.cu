// The blackjack kernels. solver/blackjack states the method, and defines the constants and structs used here.
// No sum depends on the grid, and none is atomic, so a shoe's numbers are the same in any batch.

// Hands of one group whose cells are in shared memory together.
constexpr int HANDS_PER_TILE = 16;

// A shoe's tables, as solver/blackjack/shoes.py makes them, which would take the host longer than all else. Grid: (shoe).
extern "C" __global__ void __launch_bounds__(THREADS) fill_shoes(const int* __restrict__ counts, Shoe* __restrict__ shoes) {
    counts += blockIdx.x * 10LL;
    int all_cards = 0;
    for (int rank = 0; rank < 10; ++rank) all_cards += counts[rank];
    const bool is_infinite = all_cards == 0;
    for (int index = threadIdx.x; index < (ALL_RANKS + 1) * SPAN; index += THREADS) {
        const int rank = index / SPAN, gone = index % SPAN, is_all = rank == ALL_RANKS;
        const int in_a_deck = is_all ? 52 : rank == TEN ? 16 : 4;
        const int count = is_infinite ? in_a_deck : is_all ? all_cards : counts[rank], step = !is_infinite;
        double ways = 1;
        for (int drawn = 0; drawn < gone; ++drawn) ways *= max(count - step * drawn, is_all);
        shoes[blockIdx.x].left[rank][gone] = max(count - step * gone, is_all);
        shoes[blockIdx.x].ways[rank][gone] = is_all ? 1 / ways : ways;
    }
}

// One upcard's part of the dealer's plan, which a block reads again for every group of hands.
struct Dealer {
    Prefix prefixes[MAX_PREFIXES];
    Bin bins[MAX_BINS];
    Cell cells[MAX_CELLS];
    // The terms, without their padding. Orderings are small whole numbers.
    float orderings[MAX_TERMS];
    unsigned short prefix_of[MAX_TERMS];
};

__device__ double sum_terms(const Dealer& dealer, int first, int end, const double (&products)[MAX_PREFIXES]) {
    double total = 0;
#pragma unroll 1
    for (int index = first; index < end; ++index) total += dealer.orderings[index] * products[dealer.prefix_of[index]];
    return total;
}

// The return of standing, for one family of hands. Grid: (shoe, upcard, share of the groups).
extern "C" __global__ void __launch_bounds__(THREADS) stand_returns(
    const Shoe* __restrict__ shoes,
    const Hand* __restrict__ hands, int hand_count,
    const Group* __restrict__ groups, int group_count, const unsigned short* __restrict__ members,
    int pair_rank, int inner_rank, int other_pair_cards, int removals,
    const Upcard* __restrict__ upcards, const Prefix* __restrict__ prefixes, const Term* __restrict__ terms,
    const Bin* __restrict__ bins, const Cell* __restrict__ cells,
    double* __restrict__ stand)  // [shoe, upcard, removal, hand]
{
    __shared__ double left[ALL_RANKS + 1][SPAN];
    __shared__ double ways[ALL_RANKS + 1][SPAN];
    __shared__ Dealer dealer;
    __shared__ double products[MAX_PREFIXES];
    __shared__ double paid[STANDINGS][MAX_BINS];
    __shared__ double by_cell[HANDS_PER_TILE][MAX_CELLS | 1];  // an odd row length spreads hands over the banks

    const int thread = threadIdx.x, upcard = blockIdx.y;
    const Upcard start = upcards[upcard], end = upcards[upcard + 1];
    const int prefix_count = end.first_prefix - start.first_prefix;
    const int bin_count = end.first_bin - start.first_bin;
    const int cell_count = end.first_cell - start.first_cell;
    const int first_term = bins[start.first_bin].first_term[0];
    const int term_count = bins[end.first_bin - 1].first_term[STANDINGS] - first_term;
    stand += (blockIdx.x * 10LL + upcard) * removals * hand_count;

    for (int index = thread; index < (ALL_RANKS + 1) * SPAN; index += THREADS) {
        const int rank = index / SPAN, gone = index % SPAN;
        left[rank][gone] = shoes[blockIdx.x].left[rank][gone];
        ways[rank][gone] = shoes[blockIdx.x].ways[rank][gone];
    }
    for (int index = thread; index < prefix_count; index += THREADS) dealer.prefixes[index] = prefixes[start.first_prefix + index];
    for (int index = thread; index < cell_count; index += THREADS) dealer.cells[index] = cells[start.first_cell + index];
    for (int index = thread; index < bin_count; index += THREADS) {
        dealer.bins[index] = bins[start.first_bin + index];
        for (int run = 0; run <= STANDINGS; ++run) dealer.bins[index].first_term[run] -= first_term;
    }
    for (int index = thread; index < term_count; index += THREADS) {
        dealer.orderings[index] = terms[first_term + index].orderings;
        dealer.prefix_of[index] = terms[first_term + index].prefix;
    }
    __syncthreads();

    for (int group_index = blockIdx.z; group_index < group_count; group_index += gridDim.z) {
        const Group group = groups[group_index];
        const Hand& held = hands[members[group.first_member]];

        // Outer ranks. Each thread walks its own prefix up to the root, which spares a barrier for each level.
        double root = 1;
        for (int rank = 0; rank < 10; ++rank)
            if (rank != pair_rank && rank != inner_rank) root *= ways[rank][held.cards[rank]];
        for (int index = thread; index < prefix_count; index += THREADS) {
            double product = root;
            for (int node = index; node != 0; node = dealer.prefixes[node].parent) {
                const Prefix prefix = dealer.prefixes[node];
                product *= left[prefix.rank][held.cards[prefix.rank] + prefix.seen];
            }
            products[index] = product;
        }
        __syncthreads();

        for (int index = thread; index < bin_count; index += THREADS) {
            const Bin& bin = dealer.bins[index];
            double unbeaten = 2 * sum_terms(dealer, bin.first_term[0], bin.first_term[1], products);
            for (int standing = 0; standing < group.standings; ++standing) {
                const double equal = standing == STANDINGS - 1
                    ? 0 : sum_terms(dealer, bin.first_term[standing + 1], bin.first_term[standing + 2], products);
                paid[standing][index] = unbeaten - equal;
                unbeaten -= 2 * equal;
            }
        }
        __syncthreads();

        for (int first = group.first_member; first < group.end_member; first += HANDS_PER_TILE) {
            const int tile = min(HANDS_PER_TILE, group.end_member - first);

            // The inner rank.
            for (int item = thread; item < tile * cell_count; item += THREADS) {
                const int member = item % tile, cell = item / tile;
                const Hand& hand = hands[members[first + member]];
                const int standing = hand.standing, inner_cards = hand.cards[inner_rank];
                double total = 0;
#pragma unroll 1
                for (int bin = dealer.cells[cell].first_bin; bin < dealer.cells[cell].end_bin; ++bin)
                    total += paid[standing][bin] * ways[inner_rank][inner_cards + dealer.bins[bin].inner_cards];
                by_cell[member][cell] = total;
            }
            __syncthreads();

            // The pair rank, and the count of all cards.
            for (int item = thread; item < tile * removals; item += THREADS) {
                const int member = item % tile, removed = item / tile;
                const int index = members[first + member];
                const int pair_cards = hands[index].cards[pair_rank] + other_pair_cards + removed;
                const int all_cards = hands[index].size + other_pair_cards + removed;
                double total = 0;
                for (int place = 0; place < cell_count; ++place) {
                    const Cell cell = dealer.cells[place];
                    total += by_cell[member][place] * ways[pair_rank][pair_cards + cell.pair_cards]
                        * ways[ALL_RANKS][all_cards + cell.pair_cards + cell.other_cards];
                }
                stand[removed * hand_count + index] = total;
            }
            __syncthreads();
        }
    }
}

// W of the hand, `gone` pair cards and the upcard, with no natural for the dealer.
__device__ double live_chance(const Shoe& shoe, const Hand& hand, int pair_rank, int gone, int upcard) {
    const int size = hand.size + gone + 1;
    double chance = shoe.ways[ALL_RANKS][size];
    for (int rank = 0; rank < 10; ++rank)
        chance *= shoe.ways[rank][hand.cards[rank] + gone * (rank == pair_rank) + (rank == upcard)];
    if (upcard == ACE || upcard == TEN) {
        const int rank = ACE + TEN - upcard;
        const double hole_cards = shoe.left[ALL_RANKS][size];
        chance *= (hole_cards - shoe.left[rank][hand.cards[rank] + gone * (rank == pair_rank)]) / hole_cards;
    }
    return chance;
}

template <typename Returns>
__device__ double after_drawing(const Hand& hand, const Returns& returns) {
    double total = 0;
    for (int rank = 0; rank < hand.draws; ++rank) total += returns[hand.child[rank]];
    return total;
}

// Hitting and standing, for one family of hands; fills its slots of the hand tables. Grid: (play, upcard).
extern "C" __global__ void __launch_bounds__(THREADS) play_family(
    const Shoe* __restrict__ shoes, const Play* __restrict__ plays,
    const Hand* __restrict__ hands, int hand_count,
    const unsigned short* __restrict__ levels, int level_count,
    const unsigned short* __restrict__ openings, int opening_count,
    int pair_rank, int other_pair_cards, int removals, int first_slot, int slot_count,
    const double* __restrict__ stand,  // [shoe, upcard, removal, hand]
    const unsigned char* __restrict__ policies,  // [layer, upcard, unsplit hand]: those that are fixed
    unsigned char* __restrict__ hits,  // [play, upcard, unsplit hand]: the policy, kept from launch to launch
    double* __restrict__ tables)       // [play, option, slot, upcard]
{
    __shared__ double best[MAX_HANDS];

    const int thread = threadIdx.x, upcard = blockIdx.y;
    const Play play = plays[blockIdx.x];
    const Shoe& shoe = shoes[play.shoe];
    hits += (blockIdx.x * 10LL + upcard) * MAX_HANDS;
    tables += blockIdx.x * 3LL * slot_count * 10 + upcard;

    for (int removed = 0; removed < removals; ++removed) {
        const double* standing = stand + ((play.shoe * 10LL + upcard) * removals + removed) * hand_count;
        const bool is_fixed = play.policy >= 0, chooses = !is_fixed && (other_pair_cards == 0 || removed < play.choosing);
        const bool has_own_layer = other_pair_cards && play.choosing;
        const int layer = has_own_layer ? 1 + pair_rank * play.choosing + min(removed, play.choosing - 1) : 0;
        const unsigned char* follows = is_fixed ? policies + ((play.policy + layer) * 10LL + upcard) * MAX_HANDS : hits;
        const int gone = other_pair_cards + removed;

        for (int level = 0; level < level_count; ++level) {
            for (int index = levels[level] + thread; index < levels[level + 1]; index += THREADS) {
                const Hand& hand = hands[index];
                if (hand.size == play.charlie) {
                    best[index] = 2 * live_chance(shoe, hand, pair_rank, gone, upcard);
                    continue;
                }
                const double hitting = after_drawing(hand, best);
                if (chooses) {
                    const double margin = TIE * live_chance(shoe, hand, pair_rank, gone, upcard);
                    hits[hand.identity] = hitting > standing[index] + margin;
                }
                best[index] = follows[hand.identity] ? hitting : standing[index];
            }
            __syncthreads();
        }

        for (int opening = thread; opening < opening_count; opening += THREADS) {
            const int index = openings[opening], slot = first_slot + removed * SLOTS_PER_REMOVAL + opening;
            tables[(STAND * slot_count + slot) * 10] = standing[index];
            tables[(HIT * slot_count + slot) * 10] = after_drawing(hands[index], best);
            tables[(DRAW_ONE * slot_count + slot) * 10] = after_drawing(hands[index], standing);
        }
        __syncthreads();
    }
}

// The chance of each upcard and outcome together. Grid: (shoe, upcard and outcome).
extern "C" __global__ void __launch_bounds__(THREADS) sum_finishes(
    const Shoe* __restrict__ shoes, const Finish* __restrict__ hands, const unsigned short* __restrict__ first,
    double* __restrict__ chances)  // [shoe, upcard and outcome]
{
    static_assert((THREADS & (THREADS - 1)) == 0, "the sum below halves the block");
    __shared__ double partial[THREADS];

    const int thread = threadIdx.x, place = blockIdx.y;
    const Shoe& shoe = shoes[blockIdx.x];
    double total = 0;
    for (int index = first[place] + thread; index < first[place + 1]; index += THREADS) {
        const Finish& hand = hands[index];
        double chance = shoe.ways[ALL_RANKS][hand.size];
        for (int rank = 0; rank < 10; ++rank) chance *= shoe.ways[rank][hand.cards[rank]];
        total += hand.orderings * chance;
    }
    partial[thread] = total;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (thread < half) partial[thread] += partial[thread + half];
    }
    if (thread == 0) chances[1LL * blockIdx.x * gridDim.y + place] = partial[0];
}

// Standing, hitting and doubling on the scale of solver/blackjack/values/openings.py, and the chances that go with them.
struct Options {
    double values[3], dealt, live, played;
};

// For the cards `first` and `second`, with `gone` more of the first's rank in other hands.
__device__ Options options_of(const Shoe& shoe, const Round& round, const double* table, int slot_count, int slot,
                              int first, int second, int gone, int upcard) {
    double dealt = shoe.ways[ALL_RANKS][gone + 3];
    for (int rank = 0; rank < 10; ++rank)
        dealt *= shoe.ways[rank][(rank == first) * (gone + 1) + (rank == second) + (rank == upcard)];
    double live = dealt;
    if (upcard == ACE || upcard == TEN) {
        const int rank = ACE + TEN - upcard;
        const double hole_cards = shoe.left[ALL_RANKS][gone + 3];
        live *= (hole_cards - shoe.left[rank][(rank == first) * (gone + 1) + (rank == second)]) / hole_cards;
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
            Choice choice{model.values[0], TIE * model.played, 0, fixed};
            choice.offer(1, model.values[1], round.split_hit[pair]);
            choice.offer(2, model.values[2], round.split_double[10 * pair + second]);
            const Options own = options_of(shoe, round, table, slot_count, own_slot, pair, second, removed + 1, upcard);
            const double value = choice.action == 0 ? own.values[0] : choice.action == 1 ? own.values[1] : own.values[2];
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

// From hand tables to a case's results, with exact splits, so that the tables need not leave the GPU. Grid: (case).
extern "C" __global__ void __launch_bounds__(THREADS) finish_rounds(
    const Shoe* __restrict__ shoes, const Play* __restrict__ plays, const Round* __restrict__ rounds,
    const double* __restrict__ tables, int slot_count,
    const double* __restrict__ weights,              // [removal, limit, the second card is of the pair's rank]
    const unsigned char* __restrict__ fixed_actions,  // [strategy, slot, upcard], over every slot that can be
    double* __restrict__ round_ev, double* __restrict__ split_ev, unsigned char* __restrict__ best_action,
    int with_hands, double* __restrict__ stand_ev, double* __restrict__ hit_ev, double* __restrict__ double_ev)
{
    __shared__ double splits[100];
    __shared__ double worth[OPENING_COUNT * 10];

    const Round& round = rounds[blockIdx.x];
    const Shoe& shoe = shoes[plays[round.play].shoe];
    const double* table = tables + round.play * 3LL * slot_count * 10;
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
        Choice choice{own.values[0], TIE * own.played, 0, round.fixed < 0 ? -1 : fixed_actions[10 * hand + upcard]};
        choice.offer(1, own.values[1], true);
        choice.offer(2, own.values[2], round.may_double[hand]);
        choice.offer(3, split, may_split);
        const double giving_up = round.early[upcard] ? forfeited - own.dealt / 2 : own.live / 2 - own.played;
        choice.offer(4, giving_up, round.late[upcard] || round.early[upcard]);

        worth[10 * hand + upcard] = (first == second ? 1 : 2) * (choice.value - forfeited);
        const long long cell = (blockIdx.x * 1LL * OPENING_COUNT + hand) * 10 + upcard;
        best_action[cell] = own.played > 0 || choice.action == 4 ? choice.action : 255;
        if (with_hands) {
            stand_ev[cell] = expected(own.values[0], own.played, true);
            hit_ev[cell] = expected(own.values[1], own.played, true);
            double_ev[cell] = expected(own.values[2], own.played, true);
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
