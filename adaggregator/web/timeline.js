// The chart of impressions and clicks over time.
/* global Chart */
import {byId, percent} from './page.js';

/** @type {import('./api.js').Row[]} */
let rows = [];
let chart;

function color(name) {
  return () => getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

/** The server's text is already in the chosen zone, so no zone is applied. */
function dayText(period, options) {
  return new Date(period.slice(0, 10))
      .toLocaleDateString(undefined, {timeZone: 'UTC', ...options});
}

function tickText(index) {
  const {hour, day} = rows[index];
  const year = rows.length > 200 && day ? 'numeric' : undefined;
  const date = dayText(hour ?? day, {year, month: 'short', day: 'numeric'});
  return hour ? [hour.slice(11, 16), date] : date;
}

/** The offset tells apart the two hours that the clocks repeat. */
function titleText({hour, day}) {
  const date = dayText(hour ?? day, {dateStyle: 'full'});
  if (!hour) return date;
  return `${date}, ${hour.slice(11, 16)} UTC${hour.slice(19).replace('Z', '')}`;
}

function countAxis(position, tickColor) {
  return {
    position,
    beginAtZero: true,
    grace: '5%',
    grid:
        {display: position === 'left', drawBorder: false, color: color('line')},
    ticks: {
      color: color(tickColor),
      maxTicksLimit: 6,
      precision: 0,
      format: {notation: 'compact', maximumSignificantDigits: 3},
    },
  };
}

function createChart() {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const clicks = {
    type: 'line',
    label: 'Clicks',
    yAxisID: 'clicks',
    borderColor: color('clicks'),
    backgroundColor: color('clicks'),
    borderWidth: 2,
  };
  const impressions = {
    label: 'Impressions',
    backgroundColor: color('impressions'),
    borderRadius: 3,
    categoryPercentage: 0.9,
    maxBarThickness: 64,
  };
  const callbacks = {
    title: ([item]) => titleText(rows[item.dataIndex]),
    footer: ([item]) => `CTR: ${percent(rows[item.dataIndex].ctr)}`,
  };
  const ticks = {
    color: color('muted'),
    maxRotation: 0,
    autoSkipPadding: 20,
    callback: tickText,
  };
  return new Chart(byId('chart'), {
    type: 'bar',
    data: {datasets: [clicks, impressions]},
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: {mode: 'index', intersect: false},
      plugins: {legend: {display: false}, tooltip: {callbacks}},
      scales: {
        x: {grid: {display: false, borderColor: color('line')}, ticks},
        y: countAxis('left', 'muted'),
        clicks: countAxis('right', 'clicks'),
      },
    },
  });
}

/** @param {import('./api.js').Row[]} periods */
export function drawTimeline(periods) {
  chart = chart ?? createChart();
  rows = periods;
  const [clicks, impressions] = chart.data.datasets;
  chart.data.labels = rows.map((row) => row.hour ?? row.day);
  clicks.data = rows.map((row) => row.clicks);
  clicks.pointRadius = rows.length > 50 ? 0 : 2.5;
  impressions.data = rows.map((row) => row.impressions);
  chart.update();
}
