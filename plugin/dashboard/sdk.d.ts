// The parts of the dashboard's plugin SDK that this tab uses. Hermes ships no types for it.

declare namespace Hermes {
  interface Element {
    $$typeof: symbol;
  }
  type Child = Element | string | number | false | null | undefined | Child[];
  type Component<Props = Record<string, unknown>> = (props: Props) => Child;
  type Setter<T> = (next: T | ((previous: T) => T)) => void;

  interface React {
    Component: new () => { props: { children: Child } };
    Suspense: Component;
    createElement(type: unknown, props: object | null, ...children: Child[]): Element;
    isValidElement(value: unknown): value is Element;
    lazy(load: () => Promise<{ default: Component<never> }>): Component;
    useEffect(effect: () => void | (() => void), dependencies: unknown[]): void;
    useId(): string;
    useRef<T>(initial: T): { current: T };
    useSyncExternalStore<T>(watch: (changed: () => void) => () => void, read: () => T): T;
    useState<T>(initial: T | (() => T)): [T, Setter<T>];
  }
}

interface Window {
  __HERMES_BASE_PATH__?: string;
  __HERMES_PLUGINS__: { register(name: string, page: Hermes.Component): void };
  __HERMES_PLUGIN_SDK__: {
    React: Hermes.React;
    components: Record<
      "Button" | "Card" | "CardTitle" | "Input" | "TabsList" | "TabsTrigger",
      Hermes.Component
    >;
    fetchJSON(url: string, init?: RequestInit): Promise<unknown>;
  };
}
