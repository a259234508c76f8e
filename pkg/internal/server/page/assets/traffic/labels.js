// Labels that the traffic lists and their panes share.

import { badge } from '../ui/controls.js';

/** @import { SeenRecord, TrafficEvent } from '../backend/traffic.js' */

export const KIND_NAMES = { request: 'Request', connect: 'Connected', disconnect: 'Disconnected', rebalance: 'Rebalance', broker: 'Broker' };

/** @param {TrafficEvent} event */
export const kindBadge = ({ kind }) => badge(KIND_NAMES[kind], kind === 'rebalance' || kind === 'broker' ? 'warn' : '');

/** @param {SeenRecord} seen */
export const directionBadge = ({ direction, error }) => (error ? badge('refused', 'bad') : badge(direction, direction === 'produced' ? 'accent' : 'good'));
