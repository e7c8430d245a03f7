import type { Config } from '../config.ts';
import { GatewayError, VENDOR_NAMES, type Vendor } from '../errors.ts';
import type { Account, Channel } from '../transport/call.ts';
import type { CallScope, Transport } from '../transport/transport.ts';
import { confidentAccount } from './confident/account.ts';
import { ConfidentClient } from './confident/client.ts';
import { createPatronusAccount } from './patronus/account.ts';
import { PatronusClient } from './patronus/client.ts';

export type VendorKeys = Partial<Record<Vendor, string>>;
export type Accounts = Partial<Record<Vendor, Account>>;

export interface Clients {
  confident: ConfidentClient;
  patronus: PatronusClient;
}

export type Vendors = ReturnType<typeof createVendors>;

const createAccounts = (config: Config, keys: VendorKeys): Accounts => ({
  CONFIDENT: keys.CONFIDENT ? confidentAccount(config, keys.CONFIDENT) : undefined,
  PATRONUS: keys.PATRONUS ? createPatronusAccount(config, keys.PATRONUS) : undefined,
});

export const createOwnAccounts = (config: Config) =>
  createAccounts(config, { CONFIDENT: config.CONFIDENT_API_KEY, PATRONUS: config.PATRONUS_API_KEY });

export function createVendors(
  config: Config,
  transport: Transport,
  onDeprecated: (endpoint: string) => void,
) {
  const ownAccounts = createOwnAccounts(config);

  function notConfigured(vendor: Vendor, accounts: Accounts) {
    const header = `send the x-${vendor.toLowerCase()}-api-key header`;
    const remedy =
      accounts !== ownAccounts ? header : `set ${vendor}_API_KEY${config.CALLER_KEYS ? ` or ${header}` : ''}`;
    return new GatewayError('NOT_CONFIGURED', `There is no key for ${VENDOR_NAMES[vendor]}: ${remedy}.`, {
      vendor,
    });
  }

  return {
    /** A caller who sends any key is given none of the gateway's own, so that two projects are never joined by accident. */
    accounts: (callerKeys?: VendorKeys) => (callerKeys ? createAccounts(config, callerKeys) : ownAccounts),

    /** `beforeCall` may throw, to refuse the call. */
    clients(accounts: Accounts, scope: CallScope, beforeCall?: () => void): Clients {
      function channelTo(vendor: Vendor): Channel {
        const account = accounts[vendor];
        const channel = account && transport(account, scope);
        return (request) => {
          if (!channel) throw notConfigured(vendor, accounts);
          beforeCall?.();
          return channel(request);
        };
      }
      return {
        confident: new ConfidentClient(channelTo('CONFIDENT'), onDeprecated),
        patronus: new PatronusClient(channelTo('PATRONUS')),
      };
    },
  };
}
