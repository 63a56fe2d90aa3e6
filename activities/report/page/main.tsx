import { render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { CaseView } from './case';
import { content } from './content';
import { Findings } from './findings';
import { Grid } from './grid';
import { href, useRoute } from './route';
import './style.css';

const title = content.campaigns.map(({ id }) => id).join(', ');

function Report(): VNode {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    if (route.view) main.current?.focus({ preventScroll: true });
  }, [route.view, route.case]);
  return (
    <>
      <header class="bar">
        <span>skillfit report</span>
        <nav aria-label="Views">
          <a href="#" aria-current={route.view ? undefined : 'page'}>
            Findings
          </a>
          <a href={href({ view: 'pairs' })} aria-current={route.view === 'pairs' ? 'page' : undefined}>
            Pairs
          </a>
        </nav>
      </header>
      <main ref={main} tabIndex={-1} class={route.view ? 'wide' : ''}>
        {route.view === 'pairs' ? (
          <Grid route={route} />
        ) : route.view === 'case' ? (
          <CaseView route={route} />
        ) : (
          <Findings title={title} />
        )}
      </main>
    </>
  );
}

document.title = `${title} · skillfit report`;
render(<Report />, document.getElementById('report')!);
