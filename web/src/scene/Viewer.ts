// A canvas that shows a scene. It draws only when something has changed.

import { PCFShadowMap, Raycaster, Vector2, WebGLRenderer, Scene as World } from "three";
import { Aside, split } from "./Aside";
import { Cast } from "./Cast";
import type { Figure } from "./Figure";
import { camerasOf, Operator } from "./Operator";
import { Scenery } from "./scenery";
import { type Pose, type Scene, WORLD } from "./types";

function drawsWithoutGpu(renderer: WebGLRenderer): boolean {
  const gl = renderer.getContext();
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  return /swiftshader|llvmpipe/i.test(info ? gl.getParameter(info.UNMASKED_RENDERER_WEBGL) : "");
}

export class Viewer {
  readonly canvas = document.createElement("canvas");
  private readonly renderer: WebGLRenderer;
  private readonly world = new World();
  private readonly scenery: Scenery;
  private readonly operator: Operator;
  private readonly sizing: ResizeObserver;
  private cast: Cast | null = null;
  private aside: Aside | null = null;
  private loading: Cast | null = null;
  private pose: Pose | null = null;
  private shown: Pose | null = null;
  private cameraName = "";
  private isDark = false;
  private isAimed = false;
  private carrier = WORLD;
  private request = 0;

  /** It throws in a browser without WebGL. */
  constructor(private readonly parent: HTMLElement) {
    this.renderer = new WebGLRenderer({ canvas: this.canvas, antialias: true });
    const isSlow = drawsWithoutGpu(this.renderer);
    this.renderer.setPixelRatio(isSlow ? 1 : Math.min(devicePixelRatio, 2));
    Object.assign(this.renderer.shadowMap, { enabled: true, type: PCFShadowMap });
    this.scenery = new Scenery(this.world, isSlow ? 1024 : 2048);
    this.canvas.role = "img";
    this.canvas.ariaLabel = "3D view";
    this.canvas.ariaBusy = "true";
    parent.prepend(this.canvas);
    this.operator = new Operator(this.canvas, this.invalidate);
    this.sizing = new ResizeObserver(this.invalidate);
    this.sizing.observe(parent);
    this.canvas.addEventListener("webglcontextrestored", this.invalidate);
  }

  private invalidate = (): void => {
    this.request ||= requestAnimationFrame(() => this.draw());
  };

  /** Shows another scene, with room for some poses. It returns what is wrong with the meshes. */
  async setScene(scene: Scene, samples: Promise<Pose[]>): Promise<string[]> {
    const [main, beside] = split(scene);
    const cast = new Cast(main);
    this.loading = cast;
    const aside = beside && new Aside(beside);
    const [problems, more, poses] = await Promise.all([cast.load(), aside?.cast.load(), samples]);
    if (this.loading !== cast) {
      cast.dispose();
      aside?.cast.dispose();
      return [];
    }
    for (const pose of poses) cast.show(pose);
    const before = this.cast?.scene;
    const same = (key: "frames" | "cameras") => before?.[key].length === scene[key].length;
    this.isAimed &&= this.operator.isHandled && same("frames") && same("cameras");
    this.cast?.dispose();
    this.aside?.cast.dispose();
    [this.cast, this.aside, this.shown] = [cast, aside, null];
    if (!same("frames")) this.carrier = WORLD;
    this.world.add(cast.group);
    this.setTheme(this.isDark);
    return [...problems, ...(more ?? [])];
  }

  setPose(pose: Pose | null): void {
    const old = this.pose;
    const isSame =
      old?.revision === pose?.revision && old?.values.every((x, i) => x === pose?.values[i]);
    if (!isSame) this.invalidate();
    this.pose = pose;
  }

  setTheme(isDark: boolean): void {
    this.isDark = isDark;
    this.aside?.setTheme(isDark);
    this.scenery.setColors(isDark, this.cast?.scene.groundColor ?? []);
    this.invalidate();
  }

  setCamera(name: string): void {
    [this.cameraName, this.isAimed] = [name, false];
    this.invalidate();
  }

  /** Has the usual cameras ride on the moving shape at a point of the canvas, if there is one. */
  pick(x: number, y: number): boolean {
    const { cast, canvas } = this;
    const caster = new Raycaster();
    const point = new Vector2((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight);
    caster.setFromCamera(point, this.operator.camera);
    const [hit] = caster.intersectObjects(cast?.group.children.filter((c) => c.visible) ?? []);
    let figure: Figure | undefined;
    hit?.object.traverseAncestors((outer) => {
      figure ??= outer.userData.figure;
    });
    if (!cast || !figure || !cast.kinematics.moves(figure.shape.frame)) return false;
    this.carrier = cast.carrierOf(figure.shape.frame);
    return true;
  }

  draw(): void {
    cancelAnimationFrame(this.request);
    this.request = 0;
    const { cast, pose, operator, renderer } = this;
    const { clientWidth: width, clientHeight: height } = this.parent;
    if (!cast || pose?.revision !== cast.scene.revision || !width || !height) return;
    if (!renderer.getSize(new Vector2()).equals(new Vector2(width, height)))
      renderer.setSize(width, height, false);
    operator.camera.aspect = width / height;
    if (pose !== this.shown) cast.show(pose);
    this.shown = pose;
    if (!this.isAimed) {
      const cameras = camerasOf(cast.scene);
      const camera = cameras.find(({ name }) => name === this.cameraName) ?? cameras[0];
      if (this.carrier === WORLD) this.carrier = cast.mainCarrier();
      operator.choose(camera, cast, this.carrier);
      this.isAimed = true;
    }
    operator.update(cast);
    const { camera, focus, size } = operator;
    const reach = operator.isEye ? 4 * size : 0.9 * camera.position.distanceTo(focus);
    const cell = 10 ** Math.round(Math.log10(Math.min(size, cast.size || 1) / 8));
    this.scenery.arrange(camera, focus, reach, cell, cast.ground);
    renderer.render(this.world, camera);
    if (!operator.isEye) this.aside?.draw(renderer, pose, width, height);
    this.canvas.ariaBusy = "false";
  }

  dispose(): void {
    cancelAnimationFrame(this.request);
    this.sizing.disconnect();
    this.operator.dispose();
    this.cast?.dispose();
    this.aside?.cast.dispose();
    this.cast = this.loading = this.aside = null;
    this.renderer.dispose();
    this.renderer.forceContextLoss();
    this.canvas.remove();
  }
}
