// The parts of the desktop app's plugin SDK that plugin.js uses. The SDK is not published.

declare module "react/jsx-runtime" {
  export function jsx(type: unknown, props: object): unknown;
  export function jsxs(type: unknown, props: object): unknown;
}

declare module "@hermes/plugin-sdk" {
  export interface Store<T> {
    get(): T;
    listen(listener: (value: T) => void): () => void;
  }

  export interface Route {
    connectionId: string;
    profile: string;
  }

  export interface Usage {
    context_used?: number;
    context_max?: number;
    context_percent?: number;
  }

  export interface MessageComplete {
    session_id: string;
    payload?: {
      text?: string;
      status?: string;
      usage?: Usage;
      persisted_turn?: { user_row_id?: number };
    };
  }

  export interface Context {
    register(item: { id: string; area: string; order: number; render(): unknown }): () => void;
    registerSettingsPage?(page: { id: string; title: string; render(): unknown }): () => void;
    onEvent(type: "message.complete", listener: (event: MessageComplete) => void): () => void;
    onDispose(dispose: () => void): void;
    setTimeout(run: () => void, milliseconds: number): () => void;
    rest(path: string, options: { method: string; body: object; timeoutMs: number }): Promise<any>;
    storage: { get<T>(key: string, fallback: T): T; set(key: string, value: unknown): void };
    os?: { notify(notice: { title: string; body: string; onActivate(): void }): void };
  }

  export const host: {
    state: {
      focusedSessionId: Store<string | null>;
      focusedStoredSessionId: Store<string | null>;
      focusedSessionProfile: Store<string | null>;
      focusedSessionOwner?: Store<Route | null>;
      focusedUsage: Store<Usage | null>;
      busyBySession: Store<Record<string, boolean>>;
    };
    request(method: string, params: object): Promise<any>;
    profileRoutes?(): Promise<Route[]>;
    requestProfile?(route: Route, method: string, params: object): Promise<any>;
    openSession(storedId: string, options: { profile?: string }): unknown;
    notify(toast: {
      kind: string;
      message: string;
      action?: { label: string; onClick(): void };
    }): void;
    notifyError(error: unknown, fallback: string): void;
  };

  export function atom<T>(value: T): Store<T> & { set(value: T): void };
  export function useValue<T>(store: Store<T>): T;

  export const Button: unknown;
  export const ListRow: unknown;
  export const SegmentedControl: unknown;
  export const ToggleRow: unknown;
}
