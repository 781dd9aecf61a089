/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libvmafhip scores a distorted video against its reference.
 *
 *   create -> start -> { submit, receive }... -> flush -> receive... -> finish -> destroy
 *
 * One thread at a time may use a scorer and those that share with it. Functions that return int
 * give a negative errno on failure, after sending the cause to the message callback.
 */
#ifndef VMAFHIP_H
#define VMAFHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VMAFHIP_VERSION "1.0.0"
#define VMAFHIP_MAX_SIDE 16384

/* The 16 bytes that start our SEI side data: 8f1d4c6e-52b7-4a39-9c0e-766d61666870. */
#define VMAFHIP_UUID                                                                               \
    {0x8f, 0x1d, 0x4c, 0x6e, 0x52, 0xb7, 0x4a, 0x39, 0x9c, 0x0e, 0x76, 0x6d, 0x61, 0x66, 0x68, 0x70}

typedef struct VmafHip VmafHip;

typedef enum VmafHipBackend {
    VMAFHIP_BACKEND_AUTO,
    VMAFHIP_BACKEND_HIP,
    VMAFHIP_BACKEND_CUDA,
    VMAFHIP_BACKEND_CPU,
} VmafHipBackend;

typedef enum VmafHipLevel {
    VMAFHIP_ERROR,
    VMAFHIP_WARNING,
    VMAFHIP_INFO,
    VMAFHIP_VERBOSE,
} VmafHipLevel;

/* Gets one message, with no final newline. Any thread may call it. */
typedef struct VmafHipMessages {
    void (*callback)(void *opaque, VmafHipLevel level, const char *text);
    void *opaque;
} VmafHipMessages;

typedef enum VmafHipChroma {
    VMAFHIP_CHROMA_420,
    VMAFHIP_CHROMA_422,
    VMAFHIP_CHROMA_444,
    VMAFHIP_CHROMA_NONE,
} VmafHipChroma;

typedef enum VmafHipPacking {
    VMAFHIP_PLANAR,
    VMAFHIP_INTERLEAVED_UV, /* nv12, p010 and their kin: data[1] holds both */
    VMAFHIP_INTERLEAVED_VU, /* nv21, nv42 */
} VmafHipPacking;

typedef struct VmafHipFormat {
    int width, height;
    int depth; /* 8 to 16. Above 8, a sample is a native-endian 16-bit word. */
    int shift; /* unused low bits of that word: 6 for p010 */
    VmafHipChroma chroma;
    VmafHipPacking packing;
} VmafHipFormat;

typedef struct VmafHipFrame {
    const void *data[3];
    ptrdiff_t linesize[3]; /* in bytes; may be negative */
    /* A reference frame whose non-zero id was seen just before is not uploaded again. */
    uint64_t id;
    bool on_device;    /* data is memory of VmafHipInputs.cuda_context */
    void *cuda_stream; /* with on_device: the CUstream whose work produces the frame */
} VmafHipFrame;

/* Zero means the default in every field. Strings are copied. */
typedef struct VmafHipConfig {
    const char *model;   /* libvmaf's syntax. NULL: not given. "": none. */
    const char *feature; /* likewise */
    const char *preset;
    /* Keep the libvmaf filter's defaults, and warn where that filter ignores a mistake. */
    bool libvmaf_compatible;

    VmafHipBackend backend;
    int device;
    int n_threads;
    int frames_in_flight;
    double device_timeout; /* seconds without an answer before the run fails; default 60 */

    unsigned n_subsample;
    bool disable_guard; /* do not look for misaligned frames */

    /*
     * The first submitted pair is frame first_frame of the title. Frames from start_frame up to,
     * not including, end_frame (0: the end) are scored; the others serve as neighbours only.
     */
    int64_t first_frame, start_frame, end_frame;

    const char *pool;
    const char *fail_below, *fail_above;
    const char *log_format; /* xml (default), json, csv, sub, jsonl, chunk */
    bool max_precision;

    VmafHipMessages messages;
} VmafHipConfig;

typedef struct VmafHipInputs {
    VmafHipFormat distorted, reference;
    bool hdr;             /* PQ or HLG, for the warning about models trained on SDR */
    void *cuda_context;   /* the CUcontext of frames that are on_device, or NULL */
    const char *log_path; /* NULL: no log */
    /*
     * A started scorer with the same configuration and reference, or NULL. Where the formats
     * allow, the two then use one device queue and upload a reference frame once.
     */
    VmafHip *share_with;
} VmafHipInputs;

/* The result for one submitted pair. Pointers last until the next call on the scorer. */
typedef struct VmafHipScores {
    int64_t frame;
    bool scored; /* false if n_subsample or the frame range left it out; the rest is then unset */
    int count;
    const char *const *keys;
    const double *values;
    const char *const *texts; /* the values at the configured precision */
    const char *json;         /* {"frameNum":0,"pts_time":0,"metrics":{...}} */
} VmafHipScores;

/* Starts loading the GPU driver in the background, once a process. Opens no device. */
void vmafhip_preload(VmafHipBackend backend);

/* Checks the configuration and reads the models. Touches neither a device nor a log. */
int vmafhip_create(VmafHip **scorer, const VmafHipConfig *config);

/*
 * Checks the formats and the log's path, and starts the backend. -EDOM means that the chroma
 * layouts differ and a metric reads chroma.
 */
int vmafhip_start(VmafHip *scorer, const VmafHipInputs *inputs);

/* What runs, once started: "hip", "cuda" or "cpu", and the device's name. */
const char *vmafhip_backend_name(const VmafHip *scorer);
const char *vmafhip_device_name(const VmafHip *scorer);

/*
 * Queues a pair, waiting if too many are in flight. Once this returns, even with an error, neither
 * frame is read again. pts_time is in seconds, or NaN.
 */
int vmafhip_submit(VmafHip *scorer, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                   double pts_time);

/* Says that no pair follows, which frees the last ones from waiting for their neighbours. */
int vmafhip_flush(VmafHip *scorer);

/*
 * Takes the oldest pair's result, and only then adds it to the log and the pooled scores.
 * Returns 1, or 0 if there is none yet. With `wait`, 0 means that it takes another submit or a
 * flush to get one. After a failure, the results that were complete still come out first.
 */
int vmafhip_receive(VmafHip *scorer, bool wait, VmafHipScores *scores);

/* Adds a top-level number, such as "align_offset", to JSON and XML logs and later jsonl lines. */
int vmafhip_annotate(VmafHip *scorer, const char *key, double value);

/* Records in the log that the run failed outside the library. vmafhip_finish then fails too. */
void vmafhip_record_error(VmafHip *scorer, const char *text);

/*
 * Completes and closes the log, then sends the closing lines. Fails if no frame was scored, the log
 * could not be written, or a gate was missed (-ERANGE). A second call only repeats the result.
 */
int vmafhip_finish(VmafHip *scorer);

/* A key's pooled score so far. method: as VmafHipConfig.pool, or NULL for the configured one. */
int vmafhip_pooled(const VmafHip *scorer, const char *key, const char *method, double *score);

/* Waits for the device, frees everything and sets *scorer to NULL. Writes no log. */
void vmafhip_destroy(VmafHip **scorer);

typedef struct VmafHipMerge {
    const char *const *chunk_paths; /* logs of format "chunk", in any order */
    int n_chunks;
    const char *log_path; /* NULL: no log */
    /* As in VmafHipConfig, except that pool defaults to the chunks' own. */
    const char *log_format, *pool, *fail_below, *fail_above;
    bool max_precision;
    VmafHipMessages messages;
} VmafHipMerge;

/*
 * Joins the chunks of one whole title, and ends as vmafhip_finish would after a single run. Refuses
 * gaps, overlaps, failed chunks and chunks made with other settings.
 */
int vmafhip_merge(const VmafHipMerge *merge);

/* The neighbours that a frame range must be given, whatever the metrics. */
#define VMAFHIP_MARGIN_BEFORE 4
#define VMAFHIP_MARGIN_AFTER 2

/* A small luma picture of a host frame, the same for every depth, to match frames by. */
#define VMAFHIP_THUMBNAIL_WIDTH 64
#define VMAFHIP_THUMBNAIL_HEIGHT 36
typedef struct VmafHipThumbnail {
    uint16_t cells[VMAFHIP_THUMBNAIL_HEIGHT * VMAFHIP_THUMBNAIL_WIDTH];
} VmafHipThumbnail;

void vmafhip_thumbnail(const VmafHipFormat *format, const VmafHipFrame *frame,
                       VmafHipThumbnail *thumbnail);

/*
 * Looks for the offset, at most max_offset either way, at which distorted[i] matches
 * reference[i + offset] clearly best. Returns false, with offset 0, if the frames do not tell.
 */
bool vmafhip_find_offset(const VmafHipThumbnail *distorted, int n_distorted,
                         const VmafHipThumbnail *reference, int n_reference, int max_offset,
                         int *offset);

#ifdef __cplusplus
}
#endif

#endif
