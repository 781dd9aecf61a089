/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * VIF's first scale on a matrix unit. A filter is a banded matrix, and values and weights are
 * multiplied byte by byte, which is exact. A group moves along 16 rows, a square at a time. The
 * vertical filter leaves each thread the very values that the horizontal one wants from it.
 */
#include "compute/matrix.h"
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

/* Eight outputs' weights for the 32 inputs from a margin before their square on, in two halves. */
struct Band {
    VhDigits<2> halves[2];
};

/* `centre` is the input on which the output of this thread's line lies. */
VH_DEVICE Band band_of(int scale, int centre)
{
    Band band;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const auto weight = [&](int i) {
            const int distance = __builtin_abs(half * SIDE + 4 * vh_matrix_part() + i - centre);
            return vif_weight(scale, VH_MIN(distance, VIF_MAX_RADIUS + 1));
        };
        band.halves[half] = vh_digits<2>(weight(0), weight(1), weight(2), weight(3));
    }
    return band;
}

/* The two halves of a square, and every second line of it for the next scale. */
enum { FRONT, BACK, NEXT, BANDS };

struct Bands {
    Band at[BANDS];
};

enum Direction { DOWN, ACROSS };

/* Two filtered values. Place n counts 256^n times. */
template <int BYTES> struct Places {
    VhEntries at[BYTES + 1];
};

template <typename S, Direction DIRECTION, int BYTES>
VH_DEVICE Places<BYTES> filter(const Bands &bands, int band, const VhDigits<BYTES> &first,
                               const VhDigits<BYTES> &second, uint32_t start)
{
    const int halves = band == FRONT && 2 * S::MARGIN <= SIDE / 2 ? 1 : 2;
    Places<BYTES> places = {{{{start, start}}}};
#pragma unroll
    for (int i = 0; i < halves * 2 * BYTES; i++) {
        const int half = i / (2 * BYTES), weight_byte = i / BYTES % 2, byte = i % BYTES;
        const uint32_t weights = bands.at[band].halves[half].at[weight_byte];
        const uint32_t values = half ? second.at[byte] : first.at[byte];
        VhEntries &sum = places.at[byte + weight_byte];
        sum = DIRECTION == DOWN ? vh_matrix_product(weights, values, sum)
                                : vh_matrix_product(values, weights, sum);
    }
    return places;
}

/* Sums of 32-bit values lose their low 16 bits. */
template <int BYTES> VH_DEVICE uint32_t value_of(const Places<BYTES> &places, int i)
{
    uint32_t value = places.at[0].at[i] + (places.at[1].at[i] << 8);
    if constexpr (BYTES == 2)
        value += places.at[2].at[i] << 16;
    if constexpr (BYTES == 4)
        value = (value >> 16) + places.at[2].at[i] + (places.at[3].at[i] << 8) +
                (places.at[4].at[i] << 16);
    return value;
}

/* A thread's share of the input to a square's vertical filter: by half, then of two columns. */
template <int BYTES> struct Input {
    VhDigits<BYTES> at[2][2];
};

/* Gives four neighbours of one row: OUT_BYTES bytes of each, from byte FIRST on. */
template <typename S, int OUT_BYTES, int FIRST, int BYTES>
VH_DEVICE VhDigits<OUT_BYTES> filter_down(const Bands &bands, int band, const Input<BYTES> &input,
                                          uint32_t start)
{
    const auto even = filter<S, DOWN>(bands, band, input.at[0][0], input.at[1][0], start);
    const auto odd = filter<S, DOWN>(bands, band, input.at[0][1], input.at[1][1], start);
    return vh_digits<OUT_BYTES, FIRST>(value_of(even, 0), value_of(odd, 0), value_of(even, 1),
                                       value_of(odd, 1));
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

/* A thread's share of a square's samples: by picture, then as in Input. */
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

/* A square, filtered vertically with each band. */
struct Means {
    VhDigits<2> at[BANDS];
};

struct Products {
    VhDigits<4> at[2];
};

template <typename S>
VH_DEVICE Means means_down(const Bands &bands, const Square<S::BYTES> &square, int picture)
{
    constexpr uint32_t HALF = S::BYTES == 1 ? VIF_HALF >> 8 : VIF_HALF;
    Input<S::BYTES> input;
#pragma unroll
    for (int i = 0; i < 4; i++)
        input.at[i / 2][i % 2] = digits_of(square.at[picture][i / 2][i % 2]);
    Means means;
#pragma unroll
    for (int band = 0; band < BANDS; band++)
        means.at[band] = filter_down<S, 2, S::BYTES>(bands, band, input, HALF);
    return means;
}

template <typename S>
VH_DEVICE Products products_down(const Bands &bands, const Square<S::BYTES> &square, int kind)
{
    constexpr uint32_t HALF = S::BYTES == 1 ? 0 : VIF_HALF;
    const auto &a = square.at[kind == DISTORTED], &b = square.at[kind != REFERENCE];
    Input<2 * S::BYTES> input;
#pragma unroll
    for (int i = 0; i < 4; i++)
        input.at[i / 2][i % 2] = products_of(a[i / 2][i % 2], b[i / 2][i % 2]);
    return {{filter_down<S, 4, 0>(bands, FRONT, input, HALF),
             filter_down<S, 4, 0>(bands, BACK, input, HALF)}};
}

/* A thread's pixels are two neighbours in each quarter of a square. */
template <typename S, typename Filtered>
VH_DEVICE void filter_across(const Bands &bands, const Filtered &first, const Filtered &second,
                             uint32_t start, uint32_t (&values)[VIF_RUN])
{
#pragma unroll
    for (int i = 0; i < VIF_RUN; i += 2) {
        const auto places =
            filter<S, ACROSS>(bands, i / 2 % 2, first.at[i / 4], second.at[i / 4], start);
        values[i] = value_of(places, 0);
        values[i + 1] = value_of(places, 1);
    }
}

/* The square before the one that is being read. */
struct Behind {
    Means means[2];
    Products products[3];
};

/* Moves on by a square. `next` gets two samples of each picture's next scale. */
template <typename S>
VH_DEVICE VifPixels advance(const Bands &bands, const Square<S::BYTES> &square, Behind &behind,
                            uint32_t (&next)[2])
{
    uint32_t means[2][VIF_RUN];
#pragma unroll
    for (int picture = 0; picture < 2; picture++) {
        const Means first = behind.means[picture];
        const Means second = behind.means[picture] = means_down<S>(bands, square, picture);
        filter_across<S>(bands, first, second, 0, means[picture]);
        const auto halved =
            filter<S, ACROSS>(bands, NEXT, first.at[NEXT], second.at[NEXT], VIF_HALF);
        next[picture] = vh_pick_bytes(value_of(halved, 0), value_of(halved, 1), 0x7632);
    }
    VifPixels pixels;
    int *const covariances[3] = {pixels.reference, pixels.distorted, pixels.shared};
#pragma unroll
    for (int kind = 0; kind < 3; kind++) {
        const Products first = behind.products[kind];
        const Products second = behind.products[kind] = products_down<S>(bands, square, kind);
        uint32_t products[VIF_RUN];
        filter_across<S>(bands, first, second, VIF_HALF, products);
#pragma unroll
        for (int i = 0; i < VIF_RUN; i++)
            covariances[kind][i] = vif_covariance(products[i], means[kind == DISTORTED][i],
                                                  means[kind != REFERENCE][i]);
    }
    return pixels;
}

/* Scratch rows are padded, so a thread may store both of its samples. */
VH_DEVICE void store_next_scale(const VifArgs &args, int left, int top, const uint32_t (&next)[2])
{
    const int x = (left >> 1) + 2 * vh_matrix_part(), y = (top >> 1) + vh_matrix_line();
    if (x >= args.reference.width >> 1 || y >= args.reference.height >> 1)
        return;
    *(uint32_t *)(args.next_reference + (y * args.next_stride + x)) = next[REFERENCE];
    *(uint32_t *)(args.next_distorted + (y * args.next_stride + x)) = next[DISTORTED];
}

template <typename S> VH_DEVICE void run_block(const VifArgs &args)
{
    __shared__ Stage<S> stage;
    __shared__ LogTable logs;
    const int left = (int)blockIdx.x * S::COLUMNS, block_top = (int)blockIdx.y * VIF_MATRIX_ROWS;
    const int line = vh_matrix_line();
    const Bands bands = {{band_of(S::SCALE, S::MARGIN + line),
                          band_of(S::SCALE, S::MARGIN + SIDE / 2 + line),
                          band_of(S::SCALE + 1, S::MARGIN + 2 * line)}};
    load_logs<VIF_MATRIX_THREADS>(args, logs);
    fill(args, left - S::MARGIN, block_top - S::MARGIN, stage);
    __syncthreads();
    mirror_columns(left - S::MARGIN, args.reference.width, stage);

    const int top = block_top + (int)(threadIdx.x / VH_GROUP) * SIDE;
    const int rows = args.reference.height - top;
    const int columns = VH_MIN(args.reference.width - left, S::COLUMNS);
    const auto start = read_square(stage, 0);
    Behind behind = {
        {means_down<S>(bands, start, REFERENCE), means_down<S>(bands, start, DISTORTED)},
        {products_down<S>(bands, start, REFERENCE), products_down<S>(bands, start, DISTORTED),
         products_down<S>(bands, start, SHARED)}};
    Sums sums = {};
#pragma unroll 1
    for (int column = 0; column < columns; column += SIDE) {
        uint32_t next[2];
        VifPixels pixels = advance<S>(bands, read_square(stage, column + SIDE), behind, next);
        store_next_scale(args, left + column, top, next);
        if (__builtin_expect(rows < SIDE || columns - column < SIDE, false)) {
            const int room = columns - column - 2 * vh_matrix_part();
            leave_out(pixels, sums, [&](int i) {
                return line + i / 4 * (SIDE / 2) >= rows || i / 2 % 2 * (SIDE / 2) + i % 2 >= room;
            });
        }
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
