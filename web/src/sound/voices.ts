// Engine, wind and tyres, made of oscillators and filtered noise. An audio worklet would be
// refused on a page that is served over plain HTTP from another machine.

import type { Sound } from "../types";

/** Changes glide, since the signals come in steps. */
const GLIDE_S = 0.03;
const FIRING_HARMONICS = 32;

/** Follows a speed in SI, and a level from 0 to 1. */
export type Voice = (speed: number, level: number) => void;

/** The same numbers from -1 to 1 on every page. */
function randomNumbers(count: number): Float32Array<ArrayBuffer> {
  let state = 1;
  return Float32Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return state / 2 ** 30 - 1;
  });
}

/** The harmonics of one working cycle. Equal cylinders give only multiples of their number. */
export function engineHarmonics(cylinders: number, roughness: number) {
  const count = cylinders * FIRING_HARMONICS + 1;
  const random = randomNumbers(2 * count + 2).subarray(2);
  const [real, imag] = [new Float32Array(count), new Float32Array(count)];
  for (let k = 1; k < count; k++) {
    const uneven = k % cylinders ? 0.6 * roughness * Math.abs(random[2 * k]) : 1;
    const size = uneven / Math.max(1, k / cylinders) ** 0.9;
    real[k] = size * Math.cos(random[2 * k + 1]);
    imag[k] = size * Math.sin(random[2 * k + 1]);
  }
  return { real, imag };
}

/** Builds voices into one output, and ends them all at once. */
export class Studio {
  readonly output: GainNode;
  private readonly sources: AudioScheduledSourceNode[] = [];
  private readonly hiss: AudioBuffer;

  constructor(private readonly context: BaseAudioContext) {
    const { sampleRate } = context;
    this.output = this.gain(0);
    this.hiss = new AudioBuffer({ length: 4 * sampleRate, sampleRate });
    this.hiss.copyToChannel(randomNumbers(this.hiss.length), 0);
  }

  voice(sound: Sound): Voice {
    const volume = this.gain(sound.volume);
    volume.connect(this.output);
    if (sound.kind === "engine-sound") return this.engine(sound, volume);
    return sound.kind === "wind-sound" ? this.wind(volume) : this.tyres(volume);
  }

  glide(parameter: AudioParam, value: number): void {
    const within = Math.min(Math.max(value, parameter.minValue), parameter.maxValue);
    parameter.setTargetAtTime(within, this.context.currentTime, GLIDE_S);
  }

  close(): void {
    for (const source of this.sources) source.stop();
    this.output.disconnect();
  }

  private gain(gain: number): GainNode {
    return new GainNode(this.context, { gain });
  }

  private filter(type: BiquadFilterType, frequency: number, Q = 0.7): BiquadFilterNode {
    return new BiquadFilterNode(this.context, { type, frequency, Q });
  }

  private tone(options: OscillatorOptions): OscillatorNode {
    const source = new OscillatorNode(this.context, options);
    source.start();
    this.sources.push(source);
    return source;
  }

  private noise(): AudioBufferSourceNode {
    const source = new AudioBufferSourceNode(this.context, { buffer: this.hiss, loop: true });
    source.start(0, (0.61 * this.sources.length) % this.hiss.duration);
    this.sources.push(source);
    return source;
  }

  /** Noise below some frequency, with a standard deviation of about `size`. */
  private wander(frequency: number, size: number): AudioNode {
    const gain = size * Math.sqrt(this.context.sampleRate / frequency);
    return this.noise().connect(this.filter("lowpass", frequency)).connect(this.gain(gain));
  }

  /** Pulses of the exhaust through a muffler, and noise that comes with each pulse. */
  private engine(sound: Sound, output: AudioNode): Voice {
    const { cylinders = 4, roughness = 0, strokes = "4" } = sound;
    const periodicWave = new PeriodicWave(this.context, engineHarmonics(cylinders, roughness));
    const pulses = this.tone({ periodicWave, frequency: 0 });
    const muffler = this.filter("lowpass", 400);
    const [clatter, clatterSize, loudness] = [this.gain(0), this.gain(0), this.gain(0)];
    pulses.connect(muffler).connect(loudness).connect(output);
    pulses.connect(clatter.gain);
    this.noise().connect(this.filter("bandpass", 1400)).connect(clatter);
    clatter.connect(clatterSize).connect(loudness);
    this.wander(15, 4 + 12 * roughness).connect(pulses.detune);
    return (speed, load) => {
      const cycles = speed / (Math.PI * Number(strokes));
      this.glide(pulses.frequency, cycles);
      this.glide(muffler.frequency, 300 + 700 * load + cycles * cylinders * (2 + 5 * load));
      this.glide(clatterSize.gain, (0.2 + roughness) * (0.4 + 0.6 * load));
      this.glide(loudness.gain, Math.min(1, speed / 20) * (0.3 + 0.4 * load));
    };
  }

  /** Noise in gusts, whose pressure grows with the square of the speed. */
  private wind(output: AudioNode): Voice {
    const [band, loudness] = [this.filter("bandpass", 300, 0.5), this.gain(0)];
    this.noise().connect(band).connect(loudness).connect(output);
    this.wander(2, 150).connect(band.detune);
    return (speed) => {
      this.glide(band.frequency, 250 + 15 * Math.min(speed, 200));
      this.glide(loudness.gain, Math.min(1, (speed / 50) ** 2));
    };
  }

  /** A rumble that grows with the speed, and a wavering squeal that grows with the slip. */
  private tyres(output: AudioNode): Voice {
    const [band, rumble, squeal] = [this.filter("lowpass", 100), this.gain(0), this.gain(0)];
    this.noise().connect(band).connect(rumble).connect(output);
    const tread = this.tone({ type: "triangle", frequency: 900 });
    this.wander(40, 45).connect(tread.detune);
    tread.connect(squeal).connect(output);
    this.noise()
      .connect(this.filter("bandpass", 1900, 2))
      .connect(squeal);
    return (speed, slip) => {
      this.glide(band.frequency, 120 + 12 * Math.min(speed, 100));
      this.glide(rumble.gain, 0.6 * Math.min(1, speed / 40));
      this.glide(tread.frequency, 950 - 150 * slip);
      this.glide(squeal.gain, 0.25 * slip);
    };
  }
}
