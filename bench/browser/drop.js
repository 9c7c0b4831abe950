// Drops a file on the playground, and watches the page until it has been drawn for so many seconds.
globalThis.dropAndWatch = async (file, seconds) => {
  const until = (isSo) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => isSo() && resolve(observer.disconnect()));
      observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
    });
  let [last, freeze] = [performance.now(), 0];
  const pulse = setInterval(() => ([last, freeze] = [performance.now(), Math.max(freeze, performance.now() - last)]), 4);

  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(file);
  const [start, hasRows] = [performance.now(), () => document.querySelector("#result td") !== null];
  const emptied = until(() => !hasRows());
  document.getElementById("graph").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  await emptied;
  await until(hasRows);
  const total = (performance.now() - start) / 1e3;
  const [, time, unit] = document.getElementById("status").innerText.match(/of which ([\d.]+) (m?s)/);
  const [best, rank] = [...document.querySelectorAll("#result td")].map((cell) => cell.innerText);
  if (document.querySelector(".stage").dataset.drawn === "0") await until(() => document.querySelector(".stage").dataset.drawn !== "0");
  await new Promise((resolve) => setTimeout(resolve, seconds * 1e3));
  clearInterval(pulse);
  return [{ total, compute: time / (unit === "ms" ? 1e3 : 1), freeze: freeze / 1e3 }, [best, Number(rank)]];
};
