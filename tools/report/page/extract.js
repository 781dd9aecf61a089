// SPDX-License-Identifier: LGPL-2.1-or-later
// The ffmpeg command that saves a scored pair of frames.

const PLACEHOLDERS = { distorted: "DISTORTED_VIDEO", reference: "REFERENCE_VIDEO" };
const TIME_ROUNDING = 0.001;
/** In MPEG-TS, time starts with the first stream in use, and scoring reads the sound too. */
const READ_SOUND = " -map 0:v:0 -map '0:a?' -c copy -t 0 -f null -";

/**
 * If so, times can count from those frames, which undoes setpts=PTS-STARTPTS and -copyts. A first
 * time within a second of 0 is taken for a video that starts late in its file.
 * @param {Log} log
 */
function firstFramesMet({ frames, times, data }) {
  const start = Math.abs(times?.[0] ?? 0);
  const isCopied = start >= 1 && data.videos[1].byTime && !data.unscoredFrames;
  return frames[0] === 0 && (start === 0 || isCopied || Boolean(data.alignOffset));
}

/** @param {number} time */
function seconds(time) {
  return String(Number(time.toFixed(6)));
}

/**
 * The last frame that is nearer than the one before. As in the filter, the earlier wins a tie.
 * @param {number} time
 * @param {number} reach how far away it can be
 */
function frameNearest(time, reach) {
  const window = `trim=${seconds(Math.max(time - reach, 0))}:${seconds(time + reach)}`;
  return `${window},select=not(gte(t+prev_t\\,${seconds(2 * time - 1e-5)})),reverse`;
}

/**
 * The filters that pass over all before a video's frame.
 * @param {Frame} frame
 * @param {Video} video
 */
function lookUp({ log, row }, { role, skipped, byTime }) {
  const { times, frames } = log;
  const numbers = role === "reference" ? (log.referenceFrames ?? frames) : frames;
  if (!byTime || !times) return `trim=start_frame=${numbers[row] + skipped}`;
  const hasOrigin = firstFramesMet(log);
  const skip = log.data.alignOffset ? `trim=start_frame=${skipped},` : "";
  const origin = hasOrigin ? `${skip}setpts=PTS-STARTPTS,` : "";
  const time = times[row] - (hasOrigin ? times[0] : 0);
  if (role === "distorted") return `${origin}trim=start=${seconds(time - TIME_ROUNDING)}`;
  return origin + frameNearest(time, Math.max(meanStep(times) / meanStep(frames) || 0, 0.2));
}

/**
 * The command's text, with each placeholder marked.
 * @param {Frame} frame
 * @param {string} prefix of the pictures' names, safe in a shell
 */
function extractCommand(frame, prefix) {
  const { log, row } = frame;
  const { ffmpeg, videos, colourFrom } = log.data;
  // A new graph for a new size would count frames from 0 again. Other filters may need one.
  const inputs = videos.flatMap(({ role, path, flags, filter }) => [
    `${flags && ` ${flags}`}${filter ? "" : " -reinit_filter 0"} -i `,
    path || element("mark", {}, PLACEHOLDERS[role]),
  ]);
  const outputs = videos.map((video, i) => {
    const { role, filter, framing, colour } = video;
    const chain = [
      lookUp(frame, video),
      // The crop lies in the first frame, whose size this scaler keeps.
      framing && `scale=iw:ih${framing}`,
      (framing || colour) && `scale=iw:ih${log.frames[row] < colourFrom ? "" : colour}`,
    ];
    const graph = `${filter && `${filter},`}'${chain.filter(Boolean).join(",")}'`;
    const picture = `${prefix}frame${log.frames[row]}-${role}.png`;
    return ` -map ${i}:v:0 -vf ${graph} -frames:v 1 -update 1 ${picture}`;
  });
  const startsLate = videos[0].byTime && log.frames[0] === 0 && !firstFramesMet(log);
  return [ffmpeg, ...inputs, ...outputs, startsLate ? READ_SOUND : ""];
}
