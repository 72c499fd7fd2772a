// Every element is made here, and strings only ever become text nodes: never markup.

export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  keepingFocus(() => element.replaceChildren(...children.flat(Infinity).filter(Boolean)));
  return element;
}

/** A control that is drawn anew passes the keyboard on to the one with its id. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

/** Presses do nothing meanwhile. A button that was really disabled would drop the focus. */
async function whileBusy(element, work) {
  if (element.ariaDisabled) return;
  element.ariaDisabled = "true";
  await work().finally(() => (element.ariaDisabled = null));
}

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const empty = (title, ...text) => h("div.empty", {}, h("h2", {}, title), h("p", {}, text));

/** A button whose action may fail or take a while. */
export function button(label, action, style = "plain") {
  const element = h(`button.${style}`, { type: "button" }, label);
  element.onclick = () => whileBusy(element, async () => {
    try {
      await action();
    } catch (error) {
      toast(error.message);
    }
  });
  return element;
}

// The second click of a double click would undo the first, or land on what has taken the button's place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button") && !event.target.closest(".pager")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

let toastTimer;

export function toast(text) {
  const element = document.querySelector("#toast");
  element.textContent = text;
  element.togglePopover(false); // showing it anew lifts it above an open dialog
  element.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), 2000 + 50 * text.length);
}

export function dialog(style, title, ...children) {
  const element = h(`dialog.${style}`, { ariaLabel: title }, children);
  element.onclose = () => element.remove();
  document.body.append(element);
  element.showModal();
  return element;
}

export const field = (label, properties, hint) =>
  h("label", {}, label, h("input", { autocomplete: "off", ...properties }), hint && h("small.quiet", {}, hint));

/**
 * A form in a dialog. It stays open, and shows the cause, when `submit` fails. Closing it aborts the signal,
 * but cannot call back what was sent: that is said, unless `submit` `reports` by itself.
 */
export function ask({ title, body, verb, style = "primary", reports = false, submit }) {
  const fault = h("p.fault", { role: "alert" });
  const confirm = h(`button.${style}`, {}, verb);
  const buttons = h("div.actions", {}, button("Cancel", () => box.close()), confirm);
  const form = h("form", {}, h("h2", {}, title), body, fault, buttons);
  const box = dialog("question", title, form);
  const closed = new AbortController();
  box.addEventListener("close", () => closed.abort());
  form.onsubmit = (event) => {
    event.preventDefault();
    whileBusy(confirm, send);
  };

  async function send() {
    fault.textContent = "";
    try {
      await submit(form.elements, (text) => (confirm.textContent = text), closed.signal);
      if (!box.open && !reports) toast(`It was too late to cancel: “${verb}” was carried out.`);
      box.close();
    } catch (error) {
      if (box.open) fault.textContent = error.message;
      else toast(error.message);
    }
    confirm.textContent = verb;
  }
}

export async function copy(text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Browsers keep the clipboard API from pages on plain HTTP.
    const put = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", put, { once: true });
    document.execCommand("copy");
  }
  toast("Copied");
}
