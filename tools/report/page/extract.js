// SPDX-License-Identifier: LGPL-2.1-or-later
// The ffmpeg command that saves a scored pair of frames. A log does not say how its frames were
// paired, so there is a method for each way.

/** @typedef {keyof typeof METHODS} Method */
/** @typedef {{seek: number, filters: string[]}} Lookup how to find the frame in one video */

const METHODS = {
  time: {
    name: "time",
    help: "Pairs frames by time, as the filter does by default, and decodes from the start.",
  },
  seek: {
    name: "time, with a seek",
    help: "Quick in a long video. Exact unless the scoring graph changed the timestamps.",
  },
  number: {
    name: "frame number",
    help: "Pairs the nth frame with the nth, as pair=index does, and decodes from the start.",
  },
  content: {
    name: "the log's pairs",
    help: "Takes the two frames that pair=content matched, and decodes from the start.",
  },
};

const PLACEHOLDERS = { distorted: "DISTORTED_VIDEO", reference: "REFERENCE_VIDEO" };
/** In seconds. MPEG-TS lands anywhere, so a seek must leave room for a key frame. */
const SEEK_LEAD = 20;
const TIME_ROUNDING = 0.001;
/** In MPEG-TS, time starts with the first stream in use, and scoring reads the sound too. */
const READ_SOUND = " -map 0:v:0 -map '0:a?' -c copy -t 0 -f null -";

/**
 * @param {Log} log
 * @returns {Method[]}
 */
function methodsFor(log) {
  if (log.referenceFrames) return ["content"];
  // With align, times count from the first pair, which a frame range may not have.
  const hasOrigin = !log.data.alignOffset || log.frames[0] === 0;
  if (!log.times || !hasOrigin) return ["number"];
  // Flags may seek already, and filters may count from the start.
  const isPlain = log.data.videos.every(({ flags, filter }) => !flags && !filter);
  return isPlain ? ["time", "seek", "number"] : ["time", "number"];
}

/**
 * How many frames align passed over: in the distorted video, and in the reference.
 * @param {Log} log
 */
function skippedFrames(log) {
  const offset = log.data.alignOffset ?? 0;
  return [Math.max(-offset, 0), Math.max(offset, 0)];
}

/**
 * If so, times can count from those frames, which undoes setpts=PTS-STARTPTS and -copyts. A first
 * time within a second of 0 is taken for a video that starts late in its file.
 * @param {Log} log
 */
function firstFramesMet({ frames, times, data }) {
  const start = Math.abs(times?.[0] ?? 0);
  const hasOwnClock = start === 0 || (start >= 1 && !data.unscoredFrames);
  return frames[0] === 0 && (hasOwnClock || Boolean(data.alignOffset));
}

/** @param {number} time */
function seconds(time) {
  return String(Number(time.toFixed(6)));
}

/** @param {number} time */
function frameAt(time) {
  return time > TIME_ROUNDING ? [`trim=start=${seconds(time - TIME_ROUNDING)}`] : [];
}

/**
 * The last frame that is nearer than the one before. As in the filter, the earlier wins a tie.
 * @param {number} time
 * @param {number} reach how far away it can be
 */
function frameNearest(time, reach) {
  const window = `trim=${seconds(Math.max(time - reach, 0))}:${seconds(time + reach)}`;
  return [window, `select=not(gte(t+prev_t\\,${seconds(2 * time - 1e-5)}))`, "reverse"];
}

/**
 * @param {Frame} frame of a log that has times
 * @param {boolean} seeks
 * @returns {Lookup[]}
 */
function lookUpByTime({ log, row }, seeks) {
  const times = /** @type {Float64Array} */ (log.times);
  const frameStep = meanStep(times) / meanStep(log.frames) || 0;
  const reach = Math.max(frameStep, 0.2);
  const fromFirstPair = firstFramesMet(log);
  const time = times[row] - (fromFirstPair ? times[0] : 0);

  return skippedFrames(log).map((skipped, input) => {
    const find = (/** @type {number} */ at) => (input ? frameNearest(at, reach) : frameAt(at));
    const seek = seeks ? Math.max(Math.floor(time - SEEK_LEAD), 0) : 0;
    if (seek) {
      // The skipped frames' length is an estimate, so only the nearest frame will do.
      const at = time + skipped * frameStep;
      return { seek, filters: skipped ? frameNearest(at, reach) : find(at) };
    }
    const skip = skipped ? [`trim=start_frame=${skipped}`] : [];
    const origin = fromFirstPair ? [...skip, "setpts=PTS-STARTPTS"] : [];
    return { seek, filters: [...origin, ...find(time)] };
  });
}

/**
 * @param {Frame} frame
 * @returns {Lookup[]}
 */
function lookUpByNumber({ log, row }) {
  const numbers = [log.frames[row], (log.referenceFrames ?? log.frames)[row]];
  return skippedFrames(log).map((skipped, input) => ({
    seek: 0,
    filters: [`trim=start_frame=${numbers[input] + skipped}`],
  }));
}

/**
 * The command's text, with each placeholder marked.
 * @param {Frame} frame
 * @param {Method} method
 * @param {string} prefix of the pictures' names, safe in a shell
 */
function extractCommand(frame, method, prefix) {
  const { log, row } = frame;
  const counts = method === "number" || method === "content";
  const lookups = counts ? lookUpByNumber(frame) : lookUpByTime(frame, method === "seek");
  const inputs = log.data.videos.flatMap(({ role, path, flags }, i) => [
    `${flags && ` ${flags}`}${lookups[i].seek ? ` -ss ${lookups[i].seek}` : ""} -i `,
    path || element("mark", {}, PLACEHOLDERS[role]),
  ]);
  const outputs = log.data.videos.map(({ role, filter }, i) => {
    const graph = `${filter && `${filter},`}'${lookups[i].filters.join(",") || "null"}'`;
    const picture = `${prefix}frame${log.frames[row]}-${role}.png`;
    return ` -map ${i}:v:0 -vf ${graph} -frames:v 1 -update 1 ${picture}`;
  });
  // A seek would otherwise shift the timestamps, and round them.
  const program = log.data.ffmpeg + (lookups[0].seek ? " -copyts -start_at_zero" : "");
  const startsLate = !counts && log.frames[0] === 0 && !firstFramesMet(log);
  return [program, ...inputs, ...outputs, startsLate ? READ_SOUND : ""];
}
