// SPDX-License-Identifier: LGPL-2.1-or-later
// Keeps the view in the address's fragment, which needs no server and fits any copy of the file.

/** In milliseconds. Browsers limit how often the address may change. */
const WHEEL_PAUSE = 300;

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {() => string} read
 * @property {(text: string) => void} write gets anything that an address may hold
 */

/** @param {View} view @returns {Setting[]} */
function settingsOfView(view) {
  const round = (/** @type {number} */ x) => Number(x.toFixed(6));
  const hide = {
    name: "hide",
    read: () => view.logs.flatMap((log) => (view.isDrawn(log) ? [] : [log.index + 1])).join("_"),
    write(/** @type {string} */ text) {
      for (const log of view.logs) {
        const isDrawn = view.logs.length === 1 || !text.split("_").includes(String(log.index + 1));
        if (isDrawn !== view.isDrawn(log)) view.setDrawn(log, isDrawn);
      }
    },
  };
  const range = {
    name: "range",
    read: () => (view.slack ? `${round(view.from)}_${round(view.to)}` : ""),
    write(/** @type {string} */ text) {
      const [from, to] = text.split("_").map(Number);
      if (from < to && Number.isFinite(to - from)) view.showAround(from / 2 + to / 2, to - from);
      else view.showAll();
    },
  };
  const pick = {
    name: "pick",
    read() {
      if (!view.picked) return "";
      const { log, row } = view.picked.frame;
      return `${log.index + 1}_${log.frames[row]}_${view.picked.key}`;
    },
    write(/** @type {string} */ text) {
      const [, number, frame, key] = /^(\d+)_(\d+)_(.*)$/s.exec(text) ?? [];
      const log = view.drawnLogs(key).find((log) => log.index + 1 === Number(number));
      const row = log?.frames.indexOf(Number(frame)) ?? -1;
      view.setPicked(log && row >= 0 ? { frame: { log, row }, key } : null);
    },
  };
  return [hide, range, pick];
}

/** @param {HTMLSelectElement} select @returns {Setting} */
function settingOfMenu(select) {
  const first = select.selectedIndex;
  return {
    name: select.id,
    read: () => String(select.selectedIndex),
    write(text) {
      const index = [Number(text), first].find((index) => select.options[index]);
      if (index === undefined || index === select.selectedIndex) return;
      select.selectedIndex = index;
      select.dispatchEvent(new Event("change"));
    },
  };
}

/** Each comes after those on which its options depend. @returns {Setting[]} */
function settingsOfControls() {
  const menus = [...document.querySelectorAll("select")].map(settingOfMenu);
  const details = {
    name: "details",
    read: () => (byId("more-charts").hasAttribute("open") ? "open" : ""),
    write: (/** @type {string} */ text) => byId("more-charts").toggleAttribute("open", !!text),
  };
  return [...menus, details];
}

class Link {
  /** @param {Setting[]} settings as the page starts, in the order in which they are restored */
  constructor(settings) {
    this.settings = settings.map((setting) => ({ ...setting, initial: setting.read() }));
    this.#follow();
    this.#listen();
  }

  get #address() {
    const changed = this.settings.filter(({ read, initial }) => read() !== initial);
    const fragment = new URLSearchParams(changed.map(({ name, read }) => [name, read()]));
    return location.href.split("#")[0] + (changed.length ? `#${fragment}` : "");
  }

  /** @param {string} fragment */
  #restore(fragment) {
    const given = new URLSearchParams(fragment);
    for (const { name, write, initial } of this.settings) write(given.get(name) ?? initial);
  }

  /** False for a link to a section, which leaves the view as it is. */
  #follow() {
    const fragment = location.hash.slice(1);
    if (fragment && !fragment.includes("=")) return false;
    this.#restore(fragment);
    return true;
  }

  #save() {
    try {
      if (this.#address !== location.href) history.replaceState(null, "", this.#address);
    } catch {
      // A sandboxed preview may not change its address. The button still has the link.
    }
  }

  #listen() {
    const save = () => this.#save();
    for (const end of ["click", "dblclick", "pointerup", "keyup", "change"])
      addEventListener(end, save);
    byId("more-charts").addEventListener("toggle", save);
    let timer = 0;
    addEventListener("wheel", () => {
      clearTimeout(timer);
      timer = setTimeout(save, WHEEL_PAUSE);
    });
    addEventListener("hashchange", () => this.#follow() || save());
    // The link of an attached file has the sender's path, so its reader pastes it into the page.
    addEventListener("paste", ({ clipboardData }) => {
      const fragment = /#(\S*=\S*)/.exec(clipboardData?.getData("text") ?? "")?.[1];
      if (!fragment) return;
      this.#restore(fragment);
      save();
    });
    const [button, shown] = [byId("copy-link"), byId("link")];
    button.addEventListener("click", async () => {
      shown.textContent = this.#address;
      shown.hidden = false;
      shown.hidden = await copyText(shown, button);
    });
  }
}
