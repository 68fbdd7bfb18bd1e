// The little of Node that is used, so that checking needs no package from npm.
declare module "node:worker_threads" {
  interface Port {
    on(event: string, listener: (value: any) => void): void;
    postMessage(message: unknown): void;
  }
  export const parentPort: Port;
  export const Worker: new (
    script: URL,
    options: { execArgv: string[] },
  ) => Port & { ref(): void; unref(): void; terminate(): void };
}
