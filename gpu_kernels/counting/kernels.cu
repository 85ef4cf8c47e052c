// Tables are [depth, column], and each thread takes one state. solver/counting/chances.py has the mathematics.

// Q for a pile that now has `size` cards. The new card is kept back, or is among those drawn.
extern "C" __global__ void add_card(
    const double* __restrict__ table, int table_width, int size, int kept, int drawn,
    double* __restrict__ grown, int depths, int width
) {
    const int state = blockIdx.x * blockDim.x + threadIdx.x, depth = state / width, column = state % width;
    if (depth >= depths) return;
    const double is_drawn = depth < size ? (double)depth / size : 1.0;
    const double with_it = depth ? table[(depth - 1) * table_width + drawn + column] : 0.0;
    grown[state] = (1 - is_drawn) * table[depth * table_width + kept + column] + is_drawn * with_it;
}

// One term's entries: the sum of the amounts whose region holds this state, times the term's Q. A row of blocks takes
// QUANTITIES of the quantities. All lanes read the same entry, and nothing is atomic, so every run has the same bits.
extern "C" __global__ void add_term(
    const double* __restrict__ table, int table_width, int first_column,
    const int* __restrict__ regions, const double* __restrict__ amounts, int start, int end, int quantities,
    const int* __restrict__ first_columns, double* __restrict__ sums, int depths, int width, int last_row
) {
    const int state = blockIdx.x * blockDim.x + threadIdx.x, depth = state / width, column = state % width;
    if (depth >= depths) return;
    const int first = blockIdx.y * QUANTITIES;
    double totals[QUANTITIES] = {};
    for (int entry = start; entry < end; ++entry) {
        if (column < first_columns[regions[entry] * depths + depth]) continue;
        const double* own = amounts + (long long)entry * quantities + first;
#pragma unroll
        for (int place = 0; place < QUANTITIES; ++place) {
            if (first + place < quantities) totals[place] += own[place];
        }
    }
    const double chance = table[depth * table_width + first_column + column];
#pragma unroll
    for (int place = 0; place < QUANTITIES; ++place) {
        const int row = first + place == quantities - 1 ? last_row : first + place;
        if (first + place < quantities) sums[(long long)row * depths * width + state] += totals[place] * chance;
    }
}
