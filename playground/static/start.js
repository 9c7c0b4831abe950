// Starts the page, and starts workers for it. Everything else is Rust.
import init, { start } from "../playground-page.js";

const compile = async (path) => {
  const response = await fetch(new URL(path, import.meta.url));
  return WebAssembly.compile(await response.arrayBuffer());
};
const engine = compile("../playground-worker_bg.wasm");

// Only a worker that starts from a blob inherits the page's content security policy.
const script = `import ${JSON.stringify(new URL("worker.js", import.meta.url))};`;
const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

globalThis.startWorker = () => {
  const worker = new Worker(address, { type: "module" });
  engine.then((module) => worker.postMessage(module), (error) => worker.postMessage(String(error)));
  return worker;
};

await init({ module_or_path: await compile("../playground-page_bg.wasm") });
start();
