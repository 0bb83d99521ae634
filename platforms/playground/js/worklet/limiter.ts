// Turns down a patch that is dangerously loud. It leaves any other exactly as it is.

/** -12 dB, which a sine has at an amplitude of 0.35. */
const MAX_POWER = 0.25 ** 2;
/** One block may be this much above it, as a drum's attack or a part of a slow wave is. */
const BLOCK_HEADROOM = 6;
const AVERAGING_SECONDS = 0.1;
const RELEASE_SECONDS = 0.3;
/** Beyond this a sample is clipped first, so that the limiter recovers soon from any input. */
const MAX_SAMPLE = 100;

/** NaN becomes 0. */
const clip = (sample: number, limit: number): number => Math.max(-limit, Math.min(limit, sample)) || 0;

export class Limiter {
  gain = 1;
  #power = 0;

  constructor(readonly rateHz: number) {}

  /** Changes a block in place, and gives its peak. */
  process(channels: readonly Float32Array[]): number {
    const frames = channels[0].length;
    const seconds = frames / this.rateHz;
    let power = 0;
    for (const samples of channels) {
      let energy = 0;
      for (let index = 0; index < frames; index++) energy += clip(samples[index], MAX_SAMPLE) ** 2;
      power = Math.max(power, energy / frames);
    }
    this.#power += (power - this.#power) * (seconds / AVERAGING_SECONDS);
    const allowed = Math.sqrt(MAX_POWER / Math.max(this.#power, power / BLOCK_HEADROOM));
    const last = Math.min(1, allowed, this.gain * Math.exp(seconds / RELEASE_SECONDS));
    // A small step is spread over the block, or it would be heard as a click.
    const first = Math.min(this.gain, 2 * last);
    let peak = 0;
    for (const samples of channels) {
      for (let index = 0; index < frames; index++) {
        const gain = first + ((last - first) * index) / frames;
        samples[index] = clip(clip(samples[index], MAX_SAMPLE) * gain, 1);
        peak = Math.max(peak, Math.abs(samples[index]));
      }
    }
    this.gain = last;
    return peak;
  }
}
