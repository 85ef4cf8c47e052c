// The chance of each of the dealer's endings together with the player's cards H and one upcard:
//
//     the sum over the ending's terms D of orderings(D) * W(H + D)
//
// The terms are known before compiling, so solver/blackjack/kernels/cuda_source.py writes each upcard's sum out as
// straight-line code, in a specialisation of `sum_endings`. It reads no memory but the few factors of H.
//
// A warp takes one row for a tile of shoes. A row is ACES_PER_ROW multisets that differ only in their aces, and so share
// the sum over the other ranks.

struct Sums {
    double* chances;  // [multiset of the row, ending, shoe]
    int stride;
    __device__ void put(int multiset, int ending, double chance) const { chances[(multiset * ENDINGS + ending) * stride] = chance; }
};

// Fills the endings below `depth`.
template <int UPCARD>
__device__ void sum_endings(const Shoe& shoe, const Row& row, int depth, const Sums& sums);

// Grid: (tile, share of the rows). `depths` is [tile, row], and 0 where no play comes to the row.
template <int UPCARD>
__device__ void sum_rows(const double* ways, const int* sizes, int shoe_count, const Row* rows, int row_count,
                         const int* depths, double* chances) {
    const int index = blockIdx.x * WARP + threadIdx.x % WARP;
    if (index >= shoe_count) return;
    const Shoe shoe(ways, sizes, shoe_count, index);
    for (int row = blockIdx.y * WARPS + threadIdx.x / WARP; row < row_count; row += gridDim.y * WARPS) {
        const int depth = depths[blockIdx.x * row_count + row];
        const Sums sums{chances + 1LL * row * ACES_PER_ROW * ENDINGS * shoe_count + index, shoe_count};
        if (depth) sum_endings<UPCARD>(shoe, rows[row], depth, sums);
    }
}
