import type { Page } from 'playwright-core';
import { expect } from 'vitest';

/** Installs a fake clock and a request log in `page`, before it loads. */
export async function controlClock(page: Page) {
  await page.clock.install();
  await page.addInitScript(() => {
    const send = window.fetch;
    const log = Object.assign(window, { sent: [], outstanding: 0 });
    window.fetch = async (url, init) => {
      log.sent.push(/query (\w+)/.exec(String(init.body))[1]);
      log.outstanding++;
      try {
        const response = await send(url, init);
        await response.clone().text();
        return response;
      } finally {
        log.outstanding--;
      }
    };
  });

  /** A response can trigger another request, so this waits for 150 ms with none in flight. */
  async function waitUntilIdle() {
    const isIdle = () =>
      page.evaluate(async () => {
        const log = window as unknown as { sent: string[]; outstanding: number };
        const [{ length }, before] = [log.sent, log.outstanding];
        await new Promise((resolve) => setTimeout(resolve, 150));
        return before === 0 && log.sent.length === length;
      });
    await expect.poll(isIdle, { timeout: 50_000 }).toBe(true);
  }

  return {
    waitUntilIdle,
    /** Advances between requests, since one in flight would time out, and waits for the polls that become due. */
    async advance(seconds: number) {
      await waitUntilIdle();
      await page.clock.fastForward(seconds * 1000);
      await waitUntilIdle();
    },
    /** Returns the names of the queries sent since the previous call. */
    takeSentQueries: () => page.evaluate(() => (window as unknown as { sent: string[] }).sent.splice(0)),
  };
}

/** Long enough for every panel of an idle journey to poll once. */
export const REFRESH_SECONDS = 95;
