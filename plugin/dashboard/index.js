// Hermes runs this as a classic script and wants the page at once, so the modules load lazily.
{
  const { React } = window.__HERMES_PLUGIN_SDK__;
  const App = React.lazy(async () => ({ default: (await import("./app.js")).App }));

  /** Keeps a fault in this tab from blanking the whole dashboard. */
  class Boundary extends React.Component {
    /** @type {{error?: unknown}} */
    state = {};

    /** @param {unknown} error */
    static getDerivedStateFromError(error) {
      return { error };
    }

    render() {
      const { error } = this.state;
      if (!error) return React.createElement(React.Suspense, null, this.props.children);
      const advice = "Reload the page. If that does not help, run `clew setup` and restart Hermes.";
      return React.createElement("p", { role: "alert" }, `Clew failed (${error}). ${advice}`);
    }
  }

  window.__HERMES_PLUGINS__.register("clew", () =>
    React.createElement(Boundary, null, React.createElement(App, null)),
  );
}
