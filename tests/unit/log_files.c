/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a log goes, and what it holds when a run ends badly. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

static const TestClip clip = {.end = 6};

static VmafHipConfig config_for(const char *format)
{
    return (VmafHipConfig){.model = "path=m.json", .log_format = format};
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static int is_draft(const struct dirent *entry)
{
    return !strncmp(entry->d_name, ".vmaf_hip", strlen(".vmaf_hip"));
}

static bool leaves_no_draft(void)
{
    struct dirent **drafts = NULL;
    const bool none = scandir(".", &drafts, is_draft, NULL) == 0;
    free((void *)drafts);
    return none;
}

static void a_bad_path_fails_at_the_start(void)
{
    static const char *const paths[] = {"absent/log", ".", "m.json/log", "", "loop", "/dev/fd/999"};
#ifdef _WIN32
    CHECK(mkdir("loop", 0777) == 0);
#else
    CHECK(symlink("loop", "loop") == 0);
#endif
    for (size_t i = 0; i < 2 * sizeof paths / sizeof *paths; i++) {
        VmafHip *scorer;
        const VmafHipInputs inputs = clip_inputs(&clip, paths[i / 2]);
        CHECK_THAT(start_scorer(&scorer, config_for(i % 2 ? "jsonl" : "xml"), &inputs) < 0 &&
                       captured("cannot write the log") && captured(paths[i / 2]),
                   "%s", paths[i / 2]);
        vmafhip_destroy(&scorer);
    }
}

static void an_earlier_log_stays_until_the_end(void)
{
    save_text("log", EARLIER_LOG);
    CHECK(chmod("log", 0640) == 0);
    CHECK(score_clip(config_for("csv"), &(TestClip){0}, "log") == -EINVAL);
    CHECK(captured("no frame was scored") && !captured("score: "));
    CHECK(!strcmp(saved_text("log"), EARLIER_LOG));
    CHECK(score_clip(config_for("csv"), &clip, "log") == 0);
    struct stat about;
    CHECK(stat("log", &about) == 0 && (VH_ON_WINDOWS || (about.st_mode & 0777) == 0640));
    CHECK(count_of(saved_text("log"), "\n") == 7 && leaves_no_draft());
}

#ifndef _WIN32
#include <sys/resource.h>

static int score_with_room_for(rlim_t bytes, const char *format)
{
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
    const int status = score_clip(config_for(format), &clip, "log");
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
}

static void a_full_disk_is_an_error_and_spoils_nothing(void)
{
    save_text("log", EARLIER_LOG);
    CHECK(score_with_room_for(1000, "json") == -EFBIG && captured("cannot write the log 'log'"));
    CHECK(!captured("VMAF score") && captured("the mean of its 6 scored frames is: vmaf "));
    CHECK(!strcmp(saved_text("log"), EARLIER_LOG) && leaves_no_draft());

    CHECK(score_with_room_for(1000, "jsonl") == -EFBIG && !captured("VMAF score"));
    const char *text = saved_text("log");
    CHECK(count_of(text, "{\"frameNum\"") == 2 && count_of(text, "}}\n") == 2);
    CHECK(score_clip(config_for("xml"), &clip, "/dev/full") == -ENOSPC);
}

static void a_link_is_followed(void)
{
    CHECK(mkdir("folder", 0777) == 0 && symlink("target", "folder/link") == 0);
    for (int end = 1; end <= 2; end++) {
        CHECK(score_clip(config_for("sub"), &(TestClip){.end = end}, "folder/link") == 0);
        CHECK(count_of(saved_text("folder/target"), "\n") == end);
    }
    struct stat about;
    CHECK(lstat("folder/link", &about) == 0 && S_ISLNK(about.st_mode));
}

static void a_pipe_gets_the_log(void)
{
    CHECK(mkfifo("pipe", 0666) == 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    if (!CHECK(reader >= 0))
        return;
    char text[4096] = "";
    CHECK(score_clip(config_for("csv"), &clip, "pipe") == 0);
    CHECK(read(reader, text, sizeof text - 1) > 0 && count_of(text, "\n") == 7);
    close(reader);
}
#endif

static void an_open_descriptor_is_appended_to(void)
{
    save_text("shared", "before\n");
    const int descriptor = open("shared", O_WRONLY | O_APPEND);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    CHECK(score_clip(config_for("csv"), &clip, path) == 0);
    CHECK(write(descriptor, "after\n", 6) == 6 && close(descriptor) == 0);
    CHECK(strstr(saved_text("shared"), "before\nFrame,") &&
          strstr(saved_text("shared"), "after\n"));
}

static VmafHip *submit_clip(const char *format)
{
    VmafHip *scorer;
    const VmafHipInputs inputs = clip_inputs(&clip, "log");
    CHECK(start_scorer(&scorer, config_for(format), &inputs) == 0);
    for (int frame = 0; frame < clip.end; frame++)
        CHECK(submit_clip_frame(scorer, &clip, frame) == 0);
    return scorer;
}

static void jsonl_has_each_frame_as_it_is_received(void)
{
    VmafHip *scorer = submit_clip("jsonl");
    VmafHipScores scores;
    for (int frame = 0; frame < 3; frame++) {
        CHECK(vmafhip_receive(scorer, true, &scores) == 1);
        const char *text = saved_text("log");
        CHECK(count_of(text, "\n") == frame + 1 && strstr(text, scores.json));
    }
    CHECK(strstr(scores.json, "{\"frameNum\":2,\"pts_time\":0.08,\"metrics\":{\"") == scores.json);
    CHECK(strstr(scores.json, scores.texts[scores.count - 1]) != NULL);
    vmafhip_destroy(&scorer);
}

static void the_log_holds_just_what_was_received(void)
{
    VmafHip *scorer = submit_clip("json");
    VmafHipScores scores;
    CHECK(vmafhip_receive(scorer, true, &scores) == 1);
    CHECK(vmafhip_annotate(scorer, "align_offset", 3) == 0);
    CHECK(vmafhip_finish(scorer) == 0 && vmafhip_finish(scorer) == 0);
    CHECK(count_of(saved_text("log"), "frameNum") == 1 && count_of(captured_text(), "VMAF") == 1);
    CHECK(strstr(saved_text("log"), "\"align_offset\": 3,") != NULL);
    CHECK(vmafhip_annotate(scorer, "frames", 3) == -EINVAL);
    CHECK(submit_clip_frame(scorer, &clip, 6) == -EINVAL);
    vmafhip_destroy(&scorer);
}

static void a_failure_keeps_the_scores_and_is_recorded(void)
{
    static const char *const formats[] = {"xml", "json", "jsonl"};
    for (int i = 0; i < 3; i++) {
        VmafHip *scorer = submit_clip(formats[i]);
        const VmafHipFrame unusable = {.on_device = true};
        CHECK(vmafhip_submit(scorer, &unusable, &unusable, 0) == -EINVAL);
        CHECK(vmafhip_flush(scorer) == -EINVAL);
        VmafHipScores scores;
        int received = 0;
        while (vmafhip_receive(scorer, true, &scores) == 1)
            received++;
        /* The last frame's motion needed the pair that failed. */
        CHECK(received == clip.end - 1);
        CHECK(vmafhip_finish(scorer) == -EINVAL && !captured("VMAF score"));
        CHECK(count_of(saved_text("log"), "frameNum") == received);
        CHECK(strstr(saved_text("log"), "cuda_context") != NULL);
        vmafhip_destroy(&scorer);
    }
}

static void a_caller_can_record_its_own_failure(void)
{
    VmafHip *scorer = submit_clip("json");
    VmafHipScores scores;
    CHECK(vmafhip_receive(scorer, true, &scores) == 1);
    vmafhip_record_error(scorer, "the decoder gave up");
    CHECK(vmafhip_finish(scorer) < 0 && !captured("VMAF score") && !captured("gave up"));
    CHECK(strstr(saved_text("log"), "\"errors\": [\"the decoder gave up\"]") != NULL);
    vmafhip_destroy(&scorer);
}

static void check_log_is_complete(void *opaque, VmafHipLevel level, const char *text)
{
    (void)level;
    if (strstr(text, "VMAF score: "))
        *(bool *)opaque = strstr(saved_text("closed"), "</VMAF>\n") != NULL;
}

static void the_score_comes_after_the_log(void)
{
    bool complete = false;
    VmafHipConfig config = config_for(NULL);
    config.backend = VMAFHIP_BACKEND_CPU;
    config.messages = (VmafHipMessages){check_log_is_complete, &complete};
    const VmafHipInputs inputs = clip_inputs(&clip, "closed");
    VmafHip *scorer;
    VmafHipScores scores;
    CHECK(vmafhip_create(&scorer, &config) == 0 && vmafhip_start(scorer, &inputs) == 0 &&
          submit_clip_frame(scorer, &clip, 0) == 0 && vmafhip_flush(scorer) == 0 &&
          vmafhip_receive(scorer, true, &scores) == 1 && vmafhip_finish(scorer) == 0 && complete);
    vmafhip_destroy(&scorer);
}

int main(void)
{
    enter_scratch_folder();
    save_text("m.json", simple_model);
    RUN(a_bad_path_fails_at_the_start);
    RUN(an_earlier_log_stays_until_the_end);
#ifndef _WIN32
    RUN(a_full_disk_is_an_error_and_spoils_nothing);
    RUN(a_link_is_followed);
    RUN(a_pipe_gets_the_log);
#endif
    RUN(an_open_descriptor_is_appended_to);
    RUN(jsonl_has_each_frame_as_it_is_received);
    RUN(the_log_holds_just_what_was_received);
    RUN(a_failure_keeps_the_scores_and_is_recorded);
    RUN(a_caller_can_record_its_own_failure);
    RUN(the_score_comes_after_the_log);
    return check_exit_status();
}
