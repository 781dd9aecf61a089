/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * VIF's larger scales on a matrix unit. A filter is a banded matrix, and values and weights are
 * multiplied byte by byte, which is exact. A group moves along 16 rows, a square at a time. The
 * vertical filter leaves each thread the very values that the horizontal one wants from it.
 */
#include "compute/matrix.h"
#include "metrics/common/registers.h"
#include "metrics/vif/sums_kernel.h"

constexpr int SIDE = VIF_MATRIX_SIDE;

template <int SCALE_NUMBER, int SAMPLE_BYTES> struct Shape {
    static constexpr int SCALE = SCALE_NUMBER, BYTES = SAMPLE_BYTES;
    static constexpr int MARGIN = VIF_MAX_RADIUS >> SCALE;
    static constexpr int COLUMNS = BYTES == 1 ? VIF_MATRIX_COLUMNS_8 : VIF_MATRIX_COLUMNS_16;
};

/* Of one column: four rows of 8-bit samples, or two of 16-bit ones. */
struct alignas(8) Words {
    uint32_t reference, distorted;
};

/* What a block reads, by fours of rows. With this padding, those start in different banks. */
template <typename S> struct alignas(16) Stage {
    static constexpr int FOURS = (VIF_MATRIX_ROWS + SIDE) / 4, COLUMNS = S::COLUMNS + SIDE;
    Words at[S::BYTES][FOURS][COLUMNS + 4];
};

/* Four columns of four rows, turned. */
template <typename S>
VH_DEVICE void load_square(const VifArgs &args, VhPlane plane, ptrdiff_t x, int top,
                           uint32_t (&words)[S::BYTES][4])
{
    VhVector<uint32_t, S::BYTES> rows[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const char *row =
            (const char *)vh_row(plane, vh_mirror(top + i, plane.height), S::BYTES > 1);
        rows[i] = *(const VhVector<uint32_t, S::BYTES> *)(row + x * S::BYTES);
    }
    if constexpr (S::BYTES == 1) {
        const auto turned =
            vh_digits<4>(rows[0].at[0], rows[1].at[0], rows[2].at[0], rows[3].at[0]);
        __builtin_memcpy(words[0], turned.at, sizeof turned);
    } else {
        const int to_16_bits = S::SCALE == 0 ? 16 - args.depth : 0;
#pragma unroll
        for (int i = 0; i < 8; i++) {
            const int half = i / 4, column = i % 4;
            words[half][column] =
                vh_pick_bytes(rows[2 * half].at[column / 2], rows[2 * half + 1].at[column / 2],
                              column % 2 ? 0x7632 : 0x5410)
                << to_16_bits;
        }
    }
}

/* A few threads share four rows. Columns beyond the picture get garbage. */
template <typename S> VH_DEVICE void fill(const VifArgs &args, int left, int top, Stage<S> &stage)
{
    constexpr int SHARERS = VIF_MATRIX_THREADS / Stage<S>::FOURS, STEP = 4 * SHARERS;
    constexpr int ROUNDS = VH_DIV_UP(Stage<S>::COLUMNS, STEP);
    const int four = (int)(threadIdx.x / SHARERS), first = (int)(threadIdx.x % SHARERS) * 4;
    if (four >= Stage<S>::FOURS)
        return;
    uint32_t reference[ROUNDS][S::BYTES][4], distorted[ROUNDS][S::BYTES][4];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        /* An 8-bit block's own columns end within the stride. */
        const ptrdiff_t wanted = (ptrdiff_t)(left + first) + round * STEP;
        const ptrdiff_t x = S::BYTES == 1 ? wanted : VH_MIN((int)wanted, args.reference.width & ~3);
        load_square<S>(args, args.reference, x, top + 4 * four, reference[round]);
        load_square<S>(args, args.distorted, x, top + 4 * four, distorted[round]);
    }
#pragma unroll
    for (int i = 0; i < ROUNDS * S::BYTES * 2; i++) {
        const int round = i / (2 * S::BYTES), word = i / 2 % S::BYTES, pair = i % 2 * 2;
        const uint32_t *r = &reference[round][word][pair], *d = &distorted[round][word][pair];
        if (first + round * STEP < Stage<S>::COLUMNS)
            *(VhVector<uint32_t, 4> *)&stage.at[word][four][first + round * STEP + pair] = {
                {r[0], d[0], r[1], d[1]}};
    }
}

/* Mends the margins beside the picture. What lies beyond those reaches no result. */
template <typename S> VH_DEVICE void mirror_columns(int first, int width, Stage<S> &stage)
{
    if (first >= 0 && first + Stage<S>::COLUMNS <= width)
        return;
    for (unsigned i = threadIdx.x; i < S::BYTES * Stage<S>::FOURS * 2 * S::MARGIN;
         i += VIF_MATRIX_THREADS) {
        const int beyond = (int)(i % (2 * S::MARGIN)) - S::MARGIN, line = i / (2 * S::MARGIN);
        const int x = beyond < 0 ? beyond : width + beyond;
        Words *words = stage.at[line / Stage<S>::FOURS][line % Stage<S>::FOURS];
        if (x >= first && x < first + Stage<S>::COLUMNS)
            words[x - first] = words[vh_mirror(x, width) - first];
    }
    __syncthreads();
}

/* Both take the 32 inputs from a margin before a square on. */
struct Filters {
    VhLeftFactor own[2]; /* for its 16 outputs: the weights' low bytes, and their high ones */
    VhLeftFactor next;   /* for the next scale's 8: the low bytes above the high ones */
};

/* A thread's weights in one half of a row, for the output that lies on input `centre`. */
VH_DEVICE VhDigits<2> weights_around(int scale, int centre, int half)
{
    const auto weight = [&](int i) {
        const int distance = __builtin_abs(half * SIDE + 4 * vh_matrix_part() + i - centre);
        return vif_weight(scale, VH_MIN(distance, VIF_MAX_RADIUS + 1));
    };
    return vh_digits<2>(weight(0), weight(1), weight(2), weight(3));
}

template <typename S> VH_DEVICE Filters make_filters()
{
    const int line = vh_matrix_line();
    Filters filters;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const auto own = weights_around(S::SCALE, S::MARGIN + line + i % 2 * (SIDE / 2), i / 2);
        filters.own[0].at[i] = own.at[0];
        filters.own[1].at[i] = own.at[1];
        filters.next.at[i] = weights_around(S::SCALE + 1, S::MARGIN + 2 * line, i / 2).at[i % 2];
    }
    return filters;
}

/* Adds the products of bytes that count 256^PLACE times. */
template <int PLACE, int BYTES>
VH_DEVICE VhEntries add_place(const Filters &filters, const VhDigits<BYTES> &first,
                              const VhDigits<BYTES> &second, VhEntries sum)
{
    if constexpr (PLACE < BYTES)
        sum = vh_matrix_product(filters.own[0], {{first.at[PLACE], second.at[PLACE]}}, sum);
    if constexpr (PLACE > 0)
        sum = vh_matrix_product(filters.own[1], {{first.at[PLACE - 1], second.at[PLACE - 1]}}, sum);
    return sum;
}

/*
 * `half` rounds what is cut off later. Sums of 32-bit values lose their low 16 bits here, and
 * `less` is taken off them. Each place is shifted and starts the next one's sum, which saves
 * registers.
 */
template <int BYTES>
VH_DEVICE VhEntries filter(const Filters &filters, const VhDigits<BYTES> &first,
                           const VhDigits<BYTES> &second, uint32_t half, VhEntries less = {})
{
    VhEntries sum = add_place<BYTES>(filters, first, second, {});
    if constexpr (BYTES > 1) {
#pragma unroll
        for (uint32_t &entry : sum.at)
            entry <<= 8;
        sum = add_place<BYTES - 1>(filters, first, second, sum);
    }
    if constexpr (BYTES < 4) {
#pragma unroll
        for (uint32_t &entry : sum.at)
            entry = (entry << 8) + half;
        return add_place<0>(filters, first, second, sum);
    } else {
        VhEntries low = add_place<0>(filters, first, second, {});
#pragma unroll
        for (uint32_t &entry : low.at)
            entry = (entry >> 8) + (half >> 8);
        low = add_place<1>(filters, first, second, low);
#pragma unroll
        for (int i = 0; i < 4; i++)
            sum.at[i] = vh_right_now((sum.at[i] << 8) - less.at[i]) + (low.at[i] >> 8);
        return add_place<2>(filters, first, second, sum);
    }
}

/* Likewise for the next scale, which has only the first two entries. */
template <int BYTES>
VH_DEVICE VhEntries halve(const Filters &filters, const VhDigits<BYTES> &first,
                          const VhDigits<BYTES> &second, uint32_t half)
{
    VhEntries values = {{half, half}};
#pragma unroll
    for (int byte = 0; byte < BYTES; byte++) {
        const VhEntries sums =
            vh_matrix_product(filters.next, {{first.at[byte], second.at[byte]}}, {});
#pragma unroll
        for (int i = 0; i < 2; i++)
            values.at[i] += (sums.at[i] + (sums.at[i + 2] << 8)) << 8 * byte;
    }
    return values;
}

/* Four neighbours in the upper or the lower half of a square, from its even and its odd columns. */
template <int BYTES, int FIRST>
VH_DEVICE VhDigits<BYTES> neighbours(const VhEntries &even, const VhEntries &odd, int lower)
{
    const int i = 2 * lower;
    return vh_digits<BYTES, FIRST>(even.at[i], odd.at[i], even.at[i + 1], odd.at[i + 1]);
}

/* Four rows of a column, as they are staged. */
template <int BYTES> struct Samples {
    uint32_t words[BYTES];
};

template <int BYTES> VH_DEVICE VhDigits<BYTES> digits_of(const Samples<BYTES> &samples)
{
    if constexpr (BYTES == 1)
        return {{samples.words[0]}};
    else
        return {{vh_pick_bytes(samples.words[0], samples.words[1], 0x6420),
                 vh_pick_bytes(samples.words[0], samples.words[1], 0x7531)}};
}

template <int BYTES>
VH_DEVICE VhDigits<2 * BYTES> products_of(const Samples<BYTES> &a, const Samples<BYTES> &b)
{
    if constexpr (BYTES == 1) {
        /* The second bytes stay in place, so that their product is the sum's high half. */
        const auto two = [&](uint32_t first, uint32_t second) {
            return vh_pick_bytes(a.words[0], 0, first) * vh_pick_bytes(b.words[0], 0, first) +
                   vh_pick_bytes(a.words[0], 0, second) * vh_pick_bytes(b.words[0], 0, second);
        };
        return digits_of<2>({{two(0x4440, 0x4414), two(0x4442, 0x4434)}});
    } else {
        const auto low = [&](int i) { return (a.words[i] & 0xffff) * (b.words[i] & 0xffff); };
        const auto high = [&](int i) { return (a.words[i] >> 16) * (b.words[i] >> 16); };
        return vh_digits<4>(low(0), high(0), low(1), high(1));
    }
}

enum { REFERENCE, DISTORTED, SHARED };

/* A thread's share of a square's samples: by picture, half of the rows, and even or odd column. */
template <int BYTES> struct Square {
    Samples<BYTES> at[2][2][2];
};

template <typename S> VH_DEVICE Square<S::BYTES> read_square(const Stage<S> &stage, int column)
{
    const int first = (int)(threadIdx.x / VH_GROUP) * (SIDE / 4) + vh_matrix_part();
    Square<S::BYTES> square;
#pragma unroll
    for (int i = 0; i < 2 * S::BYTES; i++) {
        const int half = i / S::BYTES, word = i % S::BYTES;
        const Words *row = stage.at[word][first + half * (SIDE / 4)];
        const auto both = *(const VhVector<uint32_t, 4> *)&row[column + 2 * vh_matrix_line()];
#pragma unroll
        for (int j = 0; j < 4; j++)
            square.at[j % 2][half][j / 2].words[word] = both.at[j];
    }
    return square;
}

/* A square, filtered vertically: its upper half and its lower one. */
struct Means {
    VhDigits<2> at[2], next;
};

struct Products {
    VhDigits<4> at[2];
};

template <int BYTES>
VH_DEVICE Means means_down(const Filters &filters, const Square<BYTES> &square, int picture)
{
    constexpr uint32_t HALF = BYTES == 1 ? VIF_HALF >> 8 : VIF_HALF;
    VhEntries own[2], next[2];
#pragma unroll
    for (int odd = 0; odd < 2; odd++) {
        const auto first = digits_of(square.at[picture][0][odd]);
        const auto second = digits_of(square.at[picture][1][odd]);
        own[odd] = filter(filters, first, second, HALF);
        next[odd] = halve(filters, first, second, HALF);
    }
    return {{neighbours<2, BYTES>(own[0], own[1], 0), neighbours<2, BYTES>(own[0], own[1], 1)},
            neighbours<2, BYTES>(next[0], next[1], 0)};
}

template <int BYTES>
VH_DEVICE Products products_down(const Filters &filters, const Square<BYTES> &square, int kind)
{
    const auto &a = square.at[kind == DISTORTED], &b = square.at[kind != REFERENCE];
    VhEntries own[2];
#pragma unroll
    for (int odd = 0; odd < 2; odd++)
        own[odd] = filter(filters, products_of(a[0][odd], b[0][odd]),
                          products_of(a[1][odd], b[1][odd]), BYTES == 1 ? 0 : VIF_HALF);
    return {{neighbours<4, 0>(own[0], own[1], 0), neighbours<4, 0>(own[0], own[1], 1)}};
}

struct Filtered {
    Means means[2];
    Products products[3];
};

template <int BYTES>
VH_DEVICE void filter_means(const Filters &filters, const Square<BYTES> &square, Filtered &to)
{
    to.means[REFERENCE] = means_down(filters, square, REFERENCE);
    to.means[DISTORTED] = means_down(filters, square, DISTORTED);
}

template <int BYTES>
VH_DEVICE void filter_products(const Filters &filters, const Square<BYTES> &square, Filtered &to)
{
    to.products[REFERENCE] = products_down(filters, square, REFERENCE);
    to.products[SHARED] = products_down(filters, square, SHARED);
    to.products[DISTORTED] = products_down(filters, square, DISTORTED);
}

/*
 * This turns the square: a thread's pixels are two rows of one column in each quarter. Half a
 * square at a time needs fewer registers.
 */
VH_DEVICE VifPixels filter_across(const Filters &filters, const Filtered &first,
                                  const Filtered &second)
{
    VifPixels pixels;
    int *const covariances[3] = {pixels.reference, pixels.distorted, pixels.shared};
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        VhEntries means[2];
#pragma unroll
        for (int picture = 0; picture < 2; picture++)
            means[picture] =
                filter(filters, first.means[picture].at[lower], second.means[picture].at[lower], 0);
#pragma unroll
        for (int kind = 0; kind < 3; kind++) {
            VhEntries of_means;
#pragma unroll
            for (int i = 0; i < 4; i++)
                of_means.at[i] = vif_product_of_means(means[kind == DISTORTED].at[i],
                                                      means[kind != REFERENCE].at[i]);
            const VhEntries found = filter(filters, first.products[kind].at[lower],
                                           second.products[kind].at[lower], VIF_HALF, of_means);
#pragma unroll
            for (int i = 0; i < 4; i++)
                covariances[kind][4 * lower + i] = (int)found.at[i];
        }
    }
    return pixels;
}

/* From the thread's first pixel, which is in column `line` and row 2 * `part`. */
VH_DEVICE int columns_to_pixel(int i)
{
    return i / 2 % 2 * (SIDE / 2);
}

VH_DEVICE int rows_to_pixel(int i)
{
    return i / 4 * (SIDE / 2) + i % 2;
}

/* Few squares need this, so none of it may be done before the loop and kept in registers. */
VH_DEVICE void leave_out_beyond(int columns, int rows, VifPixels &pixels, Sums &sums)
{
    const int own_columns = vh_right_now(columns) - vh_matrix_line();
    const int own_rows = vh_right_now(rows) - 2 * vh_matrix_part();
    leave_out(pixels, sums, [=](int i) {
        return rows_to_pixel(i) >= own_rows || columns_to_pixel(i) >= own_columns;
    });
}

VH_DEVICE void store_next_scale(const VifArgs &args, const Filters &filters, int left, int top,
                                const Filtered &first, const Filtered &second)
{
    VhEntries next[2];
#pragma unroll
    for (int picture = 0; picture < 2; picture++)
        next[picture] =
            halve(filters, first.means[picture].next, second.means[picture].next, VIF_HALF);
    const int x = (left >> 1) + vh_matrix_line();
    const int upper = vh_right_now((top >> 1) + 2 * vh_matrix_part());
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int y = upper + i;
        if (x >= args.reference.width >> 1 || y >= args.reference.height >> 1)
            return;
        args.next_reference[y * args.next_stride + x] = next[REFERENCE].at[i] >> 16;
        args.next_distorted[y * args.next_stride + x] = next[DISTORTED].at[i] >> 16;
    }
}

template <typename S> VH_DEVICE void run_block(const VifArgs &args)
{
    __shared__ Stage<S> stage;
    __shared__ LogTable logs;
    const int left = (int)blockIdx.x * S::COLUMNS, block_top = (int)blockIdx.y * VIF_MATRIX_ROWS;
    Filters filters = make_filters<S>();
    /* This filter is read anew for each square, and so leaves its registers to the products. */
    alignas(16) __shared__ VhLeftFactor next_filters[VH_GROUP];
    if (threadIdx.x < VH_GROUP)
        next_filters[threadIdx.x] = filters.next;
    load_logs<VIF_MATRIX_THREADS>(args, logs);
    fill(args, left - S::MARGIN, block_top - S::MARGIN, stage);
    __syncthreads();
    mirror_columns(left - S::MARGIN, args.reference.width, stage);

    const int top = block_top + (int)(threadIdx.x / VH_GROUP) * SIDE;
    const int rows = args.reference.height - top;
    const int columns = VH_MIN(args.reference.width - left, S::COLUMNS);
    const auto start = read_square(stage, 0);
    Filtered behind;
    filter_means(filters, start, behind);
    filter_products(filters, start, behind);
    /* 16-bit samples leave no registers for the sums. */
    Sums in_registers;
    __shared__ Sums in_memory[VIF_MATRIX_THREADS];
    Sums &sums = S::BYTES == 1 ? in_registers : in_memory[threadIdx.x];
    sums = {};
    __builtin_assume(columns > 0);
#pragma unroll 1
    for (int column = 0; column < columns; column += SIDE) {
        const auto square = read_square(stage, column + SIDE);
        filters.next = next_filters[vh_right_now(vh_group_lane())];
        Filtered ahead;
        filter_means(filters, square, ahead);
        store_next_scale(args, filters, left + column, top, behind, ahead);
        filter_products(filters, square, ahead);
        VifPixels pixels = filter_across(filters, behind, ahead);
        behind = ahead;
        if (__builtin_expect(rows < SIDE || columns - column < SIDE, false))
            leave_out_beyond(columns - column, rows, pixels, sums);
        if (add_flat(pixels, sums))
            add_textured(args, logs, pixels, sums);
    }
    add_up<VIF_MATRIX_THREADS>(args, sums);
}

/* No AMD GPU runs these. */
#ifdef __AMDGCN__
constexpr bool HAS_MATRIX_UNIT = false;
#else
constexpr bool HAS_MATRIX_UNIT = true;
#endif

#define VIF_KERNEL(name, scale, bytes)                                                             \
    VH_KERNEL(name, VifArgs, VH_ROOM_FOR(3, VIF_MATRIX_THREADS))                                   \
    {                                                                                              \
        if constexpr (HAS_MATRIX_UNIT)                                                             \
            run_block<Shape<(scale), (bytes)>>(args);                                              \
    }

VIF_KERNEL(vif_matrix_0_8, 0, 1)
VIF_KERNEL(vif_matrix_0_16, 0, 2)
VIF_KERNEL(vif_matrix_1, 1, 2)
