import { defineQuery, defineSignal } from '@temporalio/workflow';
import type { Progress, Tally } from '../config/work';

export const progressQuery = defineQuery<Progress>('progress');
/** Our commands write the control record themselves, and say so: a late second write could undo a newer one. */
export const pauseSignal = defineSignal<[how?: 'written']>('pause');
export const resumeSignal = defineSignal<[how?: 'written']>('resume');
export const retrySignal = defineSignal('retry');

/** From a lane to its campaign: these further cells have ended. */
export const advancedSignal = defineSignal<[Tally]>('advanced');
/** From a chain to its pair: ready to run this round. */
export const readySignal = defineSignal<[arm: string, round: number]>('ready');
/** From a pair to its chains and baseline: all are ready, so run this round. */
export const goSignal = defineSignal<[round: number]>('go');
