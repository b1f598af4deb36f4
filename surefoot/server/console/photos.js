// The photos that wait in the composer for the next message.

import { call } from "./api.js";
import { button, fill, html } from "./dom.js";
import { say } from "./words.js";

const LONGEST_SIDE = 2048;
const TYPES = ["image/jpeg", "image/png", "image/gif", "image/webp"];

/** `limits` has the most `bytes` and the highest `count`. `complain(text)` shows a problem. */
export function photoTray(tray, limits, complain) {
  let held = [];

  function draw() {
    fill(tray, held.map((photo) => {
      const remove = button("×", () => drop(photo), "quiet");
      remove.ariaLabel = say("Remove {}", photo.name);
      return html("li", { "aria-busy": !photo.isStored && "true" }, html("bdi", {}, photo.name), remove);
    }));
  }

  function drop(photo) {
    held = held.filter((other) => other !== photo);
    draw();
  }

  function add(file) {
    if (held.length >= limits.count) return complain(say("A message can have up to {} photos.", limits.count));
    const photo = { name: [...file.name].slice(-100).join("") };
    photo.stored = store(file, photo.name, limits.bytes).then(
      (attachment) => ((photo.isStored = true), draw(), attachment),
      (failure) => (drop(photo), complain(say("{} was not attached.", photo.name) + " " + failure.message), null));
    held.push(photo);
    draw();
  }

  /** Waits for the uploads, and empties the tray. Gives null if one of them failed meanwhile. */
  async function take() {
    const taken = [...held];
    const stored = await Promise.all(taken.map((photo) => photo.stored));
    if (stored.includes(null)) return null;
    const wanted = stored.filter((_, at) => held.includes(taken[at]));
    taken.forEach(drop);
    return wanted;
  }

  return { add, take };
}

async function store(file, name, mostBytes) {
  const image = file.size <= mostBytes && TYPES.includes(file.type) ? file : await shrunk(file);
  if (image.size > mostBytes) throw new Error(say("It is too large."));
  const address = await new Promise((onload, onerror) => Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(image));
  return call("photos", { name, data: address.target.result.split(",")[1] });
}

/** A phone's photo is often too large, or in a format that only its own browser reads. */
async function shrunk(file) {
  const image = await createImageBitmap(file).catch(() => Promise.reject(new Error(say("It is not a photo."))));
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
