// Passes the page's requests to the engine, in order, once its compiled module has come.
import init, { answer } from "../playground-worker.js";

let provide;
const ready = new Promise((resolve) => (provide = resolve)).then((module) => {
  if (typeof module === "string") throw new Error(module);
  return init({ module_or_path: module });
});

onmessage = async ({ data }) => {
  if (!Array.isArray(data)) return provide(data);
  try {
    await ready;
    answer(...data);
  } catch (error) {
    postMessage([data[0], null, String(error)]);
  }
};
