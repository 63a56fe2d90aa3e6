import type { Environment } from '../../config/environment';
import { FolderStore } from './folder';
import type { Store } from './store';

export async function openStore({ store, variables }: Environment): Promise<Store> {
  if (!store.startsWith('s3://')) return new FolderStore(store);
  const { S3Store } = await import('./s3');
  return new S3Store(store, variables);
}
