// W(M), the chance of dealing the multiset M in one given order, is the product over ranks r of ways(r, M[r]), times
// ways(ALL_RANKS, |M|). solver/blackjack/shoes.py defines these tables.
//
// In all the blackjack kernels that follow a plan, the lanes of a warp hold different shoes and take the same steps. So
// arrays have the shoe as their last axis. No sum depends on the grid, and none is atomic, so a shoe's numbers are the
// same in any batch. Constants and structs come from solver/blackjack/kernels/cuda.py.

constexpr int WARPS = THREADS / WARP;
// A shoe's `sizes` are its cards of each rank, all its cards, and then by how much a draw lowers them.
constexpr int DEPLETION = ALL_RANKS + 1;

struct Shoe {
    const double* tables;  // [rank, cards, shoe]
    const int* sizes;      // [rank, shoe]
    int stride;

    __device__ Shoe(const double* ways, const int* all_sizes, int shoe_count, int shoe)
        : tables(ways + shoe), sizes(all_sizes + shoe), stride(shoe_count) {}
    __device__ double ways(int rank, int cards) const { return tables[(rank * SPAN + cards) * stride]; }
    __device__ int depletion() const { return sizes[DEPLETION * stride]; }
    __device__ double left(int rank, int gone) const {
        return max(sizes[rank * stride] - depletion() * gone, int(rank == ALL_RANKS));
    }
    // The chance that the hole card makes no natural, once `size` cards are seen, `naturals` of them of the rank that would.
    __device__ double no_natural(int upcard, int size, int naturals) const {
        const double hole_cards = left(ALL_RANKS, size);
        return (hole_cards - left(ACE + TEN - upcard, naturals)) / hole_cards;
    }
};
