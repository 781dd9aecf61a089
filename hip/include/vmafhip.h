/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libvmafhip scores a distorted video against its reference.
 *
 *   create -> start -> { submit, receive }... -> flush -> receive... -> finish -> destroy
 *
 * Threads. One thread at a time may use a scorer and those that share with it.
 *
 * Errors. A call that returns int gives a negative errno on failure, after sending the cause to the
 * message callback. Each lists its own errors. Any of them can also give
 *   -EINVAL  for a NULL or a value that it cannot take, or a call out of turn
 *   -ENOMEM  if the host's or the device's memory is short
 * Once start, submit or receive has failed, a scorer takes no more pairs, and they repeat that
 * error.
 *
 * Growth. Structs end in reserved space, from which later versions take new members. Start each as
 * zeros, which will be the default of every new member.
 */
#ifndef VMAFHIP_H
#define VMAFHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define VMAFHIP_API __attribute__((visibility("default")))
#else
#define VMAFHIP_API
#endif

/* The version of this header. vmafhip_version gives the library's. */
#define VMAFHIP_VERSION "2.0.0"
#define VMAFHIP_MAX_SIDE 16384

/* The 16 bytes that start our SEI side data: 8f1d4c6e-52b7-4a39-9c0e-766d61666870. */
#define VMAFHIP_UUID                                                                               \
    {0x8f, 0x1d, 0x4c, 0x6e, 0x52, 0xb7, 0x4a, 0x39, 0x9c, 0x0e, 0x76, 0x6d, 0x61, 0x66, 0x68, 0x70}

typedef struct VmafHip VmafHip;
typedef struct VmafHipMap VmafHipMap;

typedef enum VmafHipBackend {
    VMAFHIP_BACKEND_AUTO,
    VMAFHIP_BACKEND_HIP,
    VMAFHIP_BACKEND_CUDA,
    VMAFHIP_BACKEND_CPU,
    VMAFHIP_BACKEND_GPU, /* as AUTO, but an error if no GPU starts */
} VmafHipBackend;

/* In place of a GPU's index: the largest GPU that works, of the backend or of either vendor. */
#define VMAFHIP_DEVICE_BEST (-1)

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
    int width, height; /* 1 to VMAFHIP_MAX_SIDE */
    int depth;         /* 8 to 16. Above 8, a sample is a native-endian 16-bit word. */
    int shift;         /* unused low bits of that word: 6 for p010 */
    VmafHipChroma chroma;
    VmafHipPacking packing;
} VmafHipFormat;

/* What a frame says of itself. Zeros say nothing. */
typedef struct VmafHipTags {
    uint8_t range;            /* 1 for limited, 2 for full */
    uint8_t matrix, transfer; /* the numbers of ITU-T H.273, which FFmpeg uses too */
    uint8_t fields;           /* if it is interlaced: 1 for the top field first, 2 for the bottom */
} VmafHipTags;

typedef struct VmafHipFrame {
    const void *data[3];   /* a plane that no metric reads may be NULL */
    ptrdiff_t linesize[3]; /* in bytes: at least a row, and negative if the rows run upward */
    /* A reference frame whose non-zero id was seen just before is not uploaded again. */
    uint64_t id;
    bool on_device;    /* data is memory of VmafHipInputs.cuda_context */
    void *cuda_stream; /* with on_device: the CUstream whose work produces the frame */
    /* Read only where VmafHipInputs has an RGB depth: red, green and blue, in host memory. */
    const void *rgb[3];
    ptrdiff_t rgb_linesize[3];

    /*
     * NULL, or this frame's format if it has changed since vmafhip_start. The frame is then in host
     * memory, has no more bits than the scores, and is gray only if the first frames were.
     */
    const VmafHipFormat *format;
    VmafHipTags tags; /* read only where the scorer pairs the frames */

    /* Read only where VmafHipInputs says so: of the RGB planes, which are not premultiplied. */
    const void *alpha;
    ptrdiff_t alpha_linesize;

    uint64_t reserved[6];
} VmafHipFrame;

/* How a map looks. The first two are 8-bit 4:2:0: BT.709, limited range, with centred chroma. */
typedef enum VmafHipMapStyle {
    VMAFHIP_MAP_HEAT,    /* from black through purple and orange to pale yellow */
    VMAFHIP_MAP_OVERLAY, /* the same, over the distorted picture in dark gray */
    VMAFHIP_MAP_GRAY,    /* one 8-bit plane, from 0 for no damage to 255 */
    VMAFHIP_MAP_FLOAT,   /* one plane of floats, in the metric's own unit */
} VmafHipMapStyle;

/*
 * Which frames meet. With any but the first, vmafhip_match says which to submit. Unless the guard
 * is disabled, the scorer then also undoes crops, turns and changes of range or matrix.
 */
typedef enum VmafHipPairing {
    VMAFHIP_PAIR_AS_GIVEN,
    VMAFHIP_PAIR_AUTO,      /* the timestamps propose, and the pictures decide */
    VMAFHIP_PAIR_BY_TIME,   /* each distorted frame and the reference frame nearest in time */
    VMAFHIP_PAIR_NOT_LATER, /* or the last reference frame that is not later */
    VMAFHIP_PAIR_BY_INDEX,
} VmafHipPairing;

/* What happens to the rest of one input when the other has ended. */
typedef enum VmafHipEnding {
    VMAFHIP_END_DOUBT,  /* as the next, but more than two frames raise a doubt */
    VMAFHIP_END_PASS,   /* distorted frames pass unscored */
    VMAFHIP_END_STOP,   /* both end */
    VMAFHIP_END_REPEAT, /* it meets the other's last frame */
} VmafHipEnding;

/* Zero means the default in every field. Strings are copied. */
typedef struct VmafHipConfig {
    /*
     * libvmaf's syntax. NULL: not given. "": none. The versions "default" and "auto" are chosen by
     * the size, the frame rate and the transfer tags in VmafHipInputs.
     */
    const char *model;
    const char *feature; /* likewise */
    const char *preset;
    /* Keep the libvmaf filter's defaults, and warn where that filter ignores a mistake. */
    bool libvmaf_compatible;

    VmafHipBackend backend;
    int device;            /* the GPU's index, or VMAFHIP_DEVICE_BEST */
    int n_threads;         /* 0 or less: the library chooses */
    int frames_in_flight;  /* likewise; above 32 counts as 32 */
    double device_timeout; /* seconds without an answer before the run fails; default 60 */

    unsigned n_subsample; /* score every nth frame */
    bool disable_guard;   /* do not look at the pictures, except for pair_by_content and align */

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

    bool strict;         /* any doubt counts as a missed gate: see vmafhip_warning */
    bool may_stop_early; /* it is no mistake to finish while pairs have not been received */
    /* For a chunk: any text that tells its videos from others. Chunks that differ do not merge. */
    const char *title_id;
    /* For a title's last chunk: a pts_time that it must reach, or else its input was cut short. */
    double title_end;

    /*
     * The kernel that gives the distorted video the reference's size and chroma layout, whatever
     * its shape: bicubic, bilinear, lanczos, or lanczos2 to lanczos5. NULL or "off": they must
     * agree.
     */
    const char *scale;
    int width,
        height; /* if set, both videos are scaled to this size; by bicubic if scale is NULL */

    /* Frames meet as with VMAFHIP_PAIR_AUTO, and the log counts those that are lost or repeated. */
    bool pair_by_content;

    /* Each scored pair gets a map of this metric, which is added to the features if need be. */
    VmafHipMapStyle map_style;
    const char *map; /* NULL or "": none */

    VmafHipPairing pairing;
    VmafHipEnding ending;
    int align;               /* look this many frames either way for a constant offset */
    int64_t first_reference; /* the number that the reference's first frame has in the title */
    const char *match;       /* what is known of the two videos already, as the filter's option */
    const char *allow;       /* doubts that do not count: "CODE|CODE", or "all" */
    bool names_flags;        /* advice names the flags of vmaf-hip, and not the filter's options */

    uint64_t reserved[32];
} VmafHipConfig;

/* What an input's file says of it. Zeros say nothing. */
typedef struct VmafHipSource {
    double frame_rate;
    double pixel_aspect; /* a sample's width over its height */
    bool is_picture;     /* it is in a picture format, such as JPEG, and not in a video format */
    bool
        rate_is_invented; /* the file has none, as raw video has not, and frame_rate is a default */

    uint64_t reserved[4];
} VmafHipSource;

typedef struct VmafHipInputs {
    VmafHipFormat distorted, reference;
    bool hdr;             /* PQ or HLG, for the warning about models trained on SDR */
    void *cuda_context;   /* the CUcontext of frames that are on_device, or NULL */
    const char *log_path; /* NULL: no log */
    /*
     * A started scorer with the same configuration and reference, or NULL. Where the formats
     * allow, the two then use one device queue and upload a reference frame once. It must last
     * until this one has started its backend.
     */
    VmafHip *share_with;

    /*
     * Read for a metric that sees colour, and to choose and feed an HDR model. Each input's tags,
     * by FFmpeg's names, as in "range=tv:matrix=bt709:transfer=bt709:primaries=bt709:siting=left".
     * Of a repeated tag the last counts, and missing ones are guessed.
     */
    const char *distorted_colour, *reference_colour;
    /* Only for such a metric. 8 to 16 for an input that was RGB: its frames then have those planes
     * too. */
    int distorted_rgb_depth, reference_rgb_depth;
    double frame_rate; /* for a metric that needs it, and a model's choice; 0 if it is not known */

    VmafHipSource distorted_source, reference_source;
    int n_rungs; /* scorers that share the reference, and so the memory for the frames that they
                    hold */
    /*
     * With an RGB depth: the frames have an alpha plane of that depth, by which colour metrics put
     * them on their backgrounds. The other metrics take the YUV as it is.
     */
    bool distorted_has_alpha, reference_has_alpha;

    uint64_t reserved[16];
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

    /* Only with VmafHipConfig.map: the planes that its style has, at the scored size. */
    void *map[3];
    ptrdiff_t map_linesize[3]; /* in bytes; a multiple of 64, as the planes' addresses are */
    int map_width, map_height;
    int map_left, map_top; /* where it lies in the reference, if that has been cropped */

    uint64_t reserved[16];
} VmafHipScores;

/* See vmafhip_warning. */
typedef void VmafHipOnWarning(void *opaque, const char *code, const char *text);

typedef struct VmafHipMerge {
    const char *const *chunk_paths; /* logs of format "chunk", in any order */
    int n_chunks;
    const char *log_path; /* NULL: no log */
    /* As in VmafHipConfig, except that pool defaults to the chunks' own. */
    const char *log_format, *pool, *fail_below, *fail_above;
    bool max_precision;
    VmafHipMessages messages;

    bool strict;
    VmafHipOnWarning *on_warning; /* if set, gets each of the log's, with messages.opaque */
    const char *allow;
    bool names_flags;

    uint64_t reserved[16];
} VmafHipMerge;

/* What vmafhip_match says. */
typedef enum VmafHipMatch {
    VMAFHIP_SHOW_DISTORTED, /* call vmafhip_show with that input's next frame */
    VMAFHIP_SHOW_REFERENCE,
    VMAFHIP_MATCHED,     /* submit the oldest distorted frame that was shown, with that reference */
    VMAFHIP_UNMATCHED,   /* that frame comes after the reference's end: pass it over */
    VMAFHIP_MATCHES_END, /* no pair follows: flush */
    /* These do not come with VMAFHIP_PAIR_AS_GIVEN. */
    VMAFHIP_TOO_EARLY,     /* that frame comes before the reference's start: pass it over */
    VMAFHIP_MATCHED_AGAIN, /* the distorted video has ended: submit its last frame once more */
} VmafHipMatch;

/* The most frames in a row whose loss matching is sure to follow. */
#define VMAFHIP_LONGEST_LOSS 60

/* The neighbours that a frame range must be given, but for cvvdp: see vmafhip_add_margins. */
#define VMAFHIP_MARGIN_BEFORE 4
#define VMAFHIP_MARGIN_AFTER 2

/* A small luma picture of a host frame, the same for every depth, to match frames by. */
#define VMAFHIP_THUMBNAIL_WIDTH 64
#define VMAFHIP_THUMBNAIL_HEIGHT 36
typedef struct VmafHipThumbnail {
    uint16_t cells[VMAFHIP_THUMBNAIL_HEIGHT * VMAFHIP_THUMBNAIL_WIDTH];
} VmafHipThumbnail;

/* The version of the library that runs, in the form of VMAFHIP_VERSION. */
VMAFHIP_API const char *vmafhip_version(void);

/*
 * Optional: starts loading a backend's GPU driver in the background, once a process. It opens no
 * device, and does nothing for the CPU or a value that is no backend.
 */
VMAFHIP_API void vmafhip_preload(VmafHipBackend backend);

/*
 * Checks the configuration and reads the models. Touches neither a device nor a log.
 *
 *   scorer   gets the new scorer, or NULL after a failure
 *   config   is not read again
 *
 *   -EINVAL   a bad backend, frame range, option, model or map
 *   -ENOENT   an unknown model version, or a missing model file; other errnos of that file too
 */
VMAFHIP_API int vmafhip_create(VmafHip **scorer, const VmafHipConfig *config);

/* Whether any of its metrics sees colour, and so wants an RGB input's own planes. Takes NULL. */
VMAFHIP_API bool vmafhip_sees_colour(const VmafHip *scorer);

/*
 * Widens a range of frames that is to be scored to one that is enough to submit, for the scorer's
 * metrics at any frame rate. The title may end before that range does. Does nothing with a NULL
 * `first` or `end`.
 *
 *   first   a start_frame; gets its first_frame
 *   end     an end_frame; gets the first frame that is not needed. 0, for none, stays 0.
 */
VMAFHIP_API void vmafhip_add_margins(const VmafHip *scorer, int64_t *first, int64_t *end);

/*
 * Checks the formats, the gates' keys and the log's path, and starts the backend. Once a scorer.
 * If `pairing` is set and the guard is on, that depends on the pictures: vmafhip_match then does it
 * when it has seen enough of them, and gives these errors.
 *
 *   inputs   is not read again
 *
 *   -EINVAL   a bad format, sizes that are not to be scaled, an unknown key in a gate, or too
 *             short a margin
 *   -ENOTSUP  a metric that was asked for cannot take the format
 *   -EDOM     a metric reads chroma, whose layouts differ and are not to be scaled
 *   -ENOENT, -ENOSYS, -ENODEV   the backend has no driver, too old a one, or no usable GPU
 *   -EIO, -ETIMEDOUT            the device failed, or gave no answer
 *   -EEXIST   log_path holds something other than a log
 *   others    the system's, if the log cannot be written
 */
VMAFHIP_API int vmafhip_start(VmafHip *scorer, const VmafHipInputs *inputs);

/*
 * What runs: "hip", "cuda" or "cpu", and the device's name. Both last as long as the scorer, and
 * are "" until it has started.
 */
VMAFHIP_API const char *vmafhip_backend_name(const VmafHip *scorer);
VMAFHIP_API const char *vmafhip_device_name(const VmafHip *scorer);

/*
 * Finds the reference frame that each distorted frame meets, where the configuration has the scorer
 * pair them. The caller keeps the frames that it has shown: as a rule about 8 of each input, and at
 * most 330. With VMAFHIP_PAIR_AS_GIVEN and pair_by_content, at most 18 distorted ones and 128 of
 * the reference. Returns a VmafHipMatch.
 *
 *   reference   gets a reference frame's number, from 0: the match, or else the oldest that may
 *               still become one. Earlier frames are not needed again.
 *
 *   -EINVAL     the scorer does not pair, or the last match has not been submitted
 */
VMAFHIP_API int vmafhip_match(VmafHip *scorer, int64_t *reference);

/*
 * Shows the frame that vmafhip_match has just asked for.
 *
 *   frame      NULL if that input has ended. It must last until it is submitted or passed over,
 *              except with VMAFHIP_PAIR_AS_GIVEN, where only its luma is read, and not again.
 *   pts_time   in seconds, or NaN
 *
 *   -EINVAL    no frame was asked for, or this one lacks its luma, or is on_device without a
 *              cuda_context
 */
VMAFHIP_API int vmafhip_show(VmafHip *scorer, const VmafHipFrame *frame, double pts_time);

/*
 * Queues a pair, waiting if too many are in flight.
 *
 *   distorted, reference   in the formats given to vmafhip_start. Once this returns, even with an
 *                          error, neither frame is read again.
 *   pts_time               the distorted frame's time in seconds, or NaN
 *
 *   -EINVAL           a plane that a metric reads is NULL, or its linesize is less than a row; a
 *                     frame is on_device without the cuda backend; or the scorer was flushed
 *   -EIO, -ETIMEDOUT  the device failed, or gave no answer
 */
VMAFHIP_API int vmafhip_submit(VmafHip *scorer, const VmafHipFrame *distorted,
                               const VmafHipFrame *reference, double pts_time);

typedef void VmafHipRelease(void *opaque);

/*
 * As vmafhip_submit, with the same errors, but the frames' samples may be read after it returns.
 * That keeps a GPU busy while the caller fetches the next pair. The cuda_stream of a frame that is
 * on_device must last until the release, and until then be neither captured nor made to wait for
 * it.
 *
 *   release, opaque   called once when neither frame will be read again, even after an error: on
 *                     any thread, perhaps before this returns, and at the latest in
 *                     vmafhip_destroy. It must not block or call the library. NULL: as
 *                     vmafhip_submit.
 *
 * After -ETIMEDOUT, here or in vmafhip_submit, a device that wakes up may still read a frame that
 * is on_device.
 */
VMAFHIP_API int vmafhip_lend(VmafHip *scorer, const VmafHipFrame *distorted,
                             const VmafHipFrame *reference, double pts_time,
                             VmafHipRelease *release, void *opaque);

/*
 * Says that no pair follows, which frees the last ones from waiting for their neighbours. Call it
 * only at the video's real end. Fails if the scorer has failed or has not started.
 */
VMAFHIP_API int vmafhip_flush(VmafHip *scorer);

/*
 * Takes the oldest pair's result, and only then adds it to the log and the pooled scores. Returns
 * 1, or 0 if there is none yet. After a failure, the results that were complete still come first.
 *
 *   wait     for the device. Then 0 means that it takes another submit or a flush to get a result.
 *   scores   gets the result
 *
 *   -EIO, -ETIMEDOUT  the device failed, or gave no answer
 *   others            the system's, if a jsonl log or a heat map cannot be written
 */
VMAFHIP_API int vmafhip_receive(VmafHip *scorer, bool wait, VmafHipScores *scores);

/*
 * Makes the map that vmafhip_receive has just given the caller's own, without a copy: its planes
 * last until vmafhip_release_map, even beyond the scorer. NULL if there is none, or it is kept.
 */
VMAFHIP_API VmafHipMap *vmafhip_keep_map(VmafHip *scorer);

/* Any thread may call it. Takes NULL. */
VMAFHIP_API void vmafhip_release_map(VmafHipMap *map);

/*
 * Adds a top-level number to JSON and XML logs and to later jsonl lines, or changes it.
 *
 *   key      its name, such as "align_offset"; copied
 *
 *   -EINVAL  the key is empty, or a name that the log has already, such as "frames"
 */
VMAFHIP_API int vmafhip_annotate(VmafHip *scorer, const char *key, double value);

/*
 * Adds a warning of the caller's to the log, and sends it to the message callback. One that the run
 * has already is dropped.
 *
 *   code   one of vmafhip_warning's, or a word of the caller's own; copied, as the text is
 *
 *   -EINVAL  the code or the text is empty
 */
VMAFHIP_API int vmafhip_warn(VmafHip *scorer, const char *code, const char *text);

/*
 * Gives one of the run's warnings so far. Returns 1, or 0 if it has no more than `index`. Some
 * come only with vmafhip_finish.
 *
 *   index   counts from 0
 *   code    gets "advice", or else the kind of a doubt, which says that the scores may not mean
 *           what they seem to: "length", "frames", "misaligned", "unrelated", "depth" and others
 *   text    gets the cause and a fix. Both last as long as the scorer.
 */
VMAFHIP_API int vmafhip_warning(const VmafHip *scorer, int index, const char **code,
                                const char **text);

/*
 * Records in the log that the run failed outside the library, and stops the scorer with
 * -ECANCELED. `text` is the cause, or NULL. The log keeps only the run's first error.
 */
VMAFHIP_API void vmafhip_record_error(VmafHip *scorer, const char *text);

/*
 * Completes and closes the log, then sends the closing lines. A second call only repeats the
 * result. Pairs that were submitted and not received are left out, with a warning.
 *
 *   -ERANGE  a gate was missed, or a doubt counts. The log is complete. One that says that the
 *            scores are wrong always counts; the others do with any gate, or with strict.
 *   -EINVAL  no frame was scored
 *   others   the error that stopped the scorer; or the system's, if the log cannot be written
 */
VMAFHIP_API int vmafhip_finish(VmafHip *scorer);

/*
 * Gives the pooled score of the frames received so far.
 *
 *   key      a key of the log, or an aggregate's name
 *   method   as VmafHipConfig.pool, or NULL for the aggregate if the key has one, and else for
 *            the configured method
 *   score    gets the result
 *
 *   -EINVAL  an unknown key or method, or no frame was scored
 */
VMAFHIP_API int vmafhip_pooled(const VmafHip *scorer, const char *key, const char *method,
                               double *score);

/* Waits for the device, frees everything and sets *scorer to NULL. Writes no log. Takes NULL. */
VMAFHIP_API void vmafhip_destroy(VmafHip **scorer);

/*
 * Joins the chunks of one whole title, and ends as vmafhip_finish would after a single run.
 *
 *   -EINVAL   a gap, an overlap, a failed or damaged chunk, or chunks of other videos or settings
 *   -ERANGE   a gate was missed, or a doubt counts. The log is complete.
 *   others    the system's, if a chunk cannot be read or the log cannot be written
 */
VMAFHIP_API int vmafhip_merge(const VmafHipMerge *merge);

/*
 * Makes the thumbnail of a frame in host memory, of which it reads only luma. If the format or the
 * frame is invalid, the thumbnail is black.
 */
VMAFHIP_API void vmafhip_thumbnail(const VmafHipFormat *format, const VmafHipFrame *frame,
                                   VmafHipThumbnail *thumbnail);

/*
 * Looks for the offset at which distorted[i] matches reference[i + offset] clearly best. Returns
 * false, with offset 0, if the frames do not tell or an argument is invalid.
 *
 *   distorted, reference   the thumbnails of n_distorted and n_reference frames in a row
 *   max_offset             how far to look either way
 *   offset                 gets the result
 */
VMAFHIP_API bool vmafhip_find_offset(const VmafHipThumbnail *distorted, int n_distorted,
                                     const VmafHipThumbnail *reference, int n_reference,
                                     int max_offset, int *offset);

#ifdef __cplusplus
}
#endif

#endif
