// Elements without JSX. React shows every string as text, and nothing here sets HTML.

export const { React, components } = window.__HERMES_PLUGIN_SDK__;

/**
 * A component.
 * @template Props
 * @param {Hermes.Component<Props>} component
 * @param {Omit<Props, "children"> & {key?: string | number}} props
 * @param {Hermes.Child[]} children
 */
export function h(component, props, ...children) {
  return React.createElement(component, props, ...children);
}

/**
 * An element, written `tag.class.class`. Its attributes may be left out.
 * @param {string} selector
 * @param {Record<string, unknown> | Hermes.Child} [first]
 * @param {Hermes.Child[]} rest
 * @returns {Hermes.Element}
 */
export function el(selector, first, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const own = { className: classes.join(" ") || undefined };
  return isAttributes(first)
    ? React.createElement(tag, { ...own, ...first }, ...rest)
    : React.createElement(tag, own, first, ...rest);
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
function isAttributes(value) {
  const isObject = typeof value === "object" && value !== null;
  return isObject && !Array.isArray(value) && !React.isValidElement(value);
}
