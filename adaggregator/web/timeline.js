// The chart of impressions and clicks over time.
/* global Chart */
import {byId, percent} from './page.js';

const TICK_PIXELS = 80;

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

/** Keeps the ticks of round hours: as many as fit, or else the midnights. */
function keepRoundHours(axis) {
  const least = rows.length * TICK_PIXELS / axis.chart.width;
  const step = [1, 2, 3, 6, 12].find((hours) => hours >= least) ?? 24;
  axis.ticks = axis.ticks.filter(
      ({value}) => (rows[value]?.hour?.slice(11, 13) ?? 0) % step === 0);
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
    autoSkipPadding: 8,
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
        x: {
          afterBuildTicks: keepRoundHours,
          grid: {display: false, borderColor: color('line')},
          ticks
        },
        y: countAxis('left', 'muted'),
        clicks: countAxis('right', 'clicks'),
      },
    },
  });
}

/**
 * The line does not fall to zero where time has not yet come.
 * @param {import('./api.js').Row[]} periods
 * @param {string} now The local time, such as "2019-11-24 13:59:59".
 */
export function drawTimeline(periods, now) {
  const ahead = ({hour, day}) => (hour?.replace('T', ' ') ?? day) > now;
  chart = chart ?? createChart();
  rows = periods;
  const [clicks, impressions] = chart.data.datasets;
  chart.data.labels = rows.map((row) => row.hour ?? row.day);
  clicks.data = rows.map((row) => row.clicks || (ahead(row) ? null : 0));
  clicks.pointRadius = rows.length > 50 ? 0 : 2.5;
  impressions.data = rows.map((row) => row.impressions);
  chart.update();
}
