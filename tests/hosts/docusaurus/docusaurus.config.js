export default {
  title: 'A manual',
  url: 'http://127.0.0.1',
  baseUrl: '/handbook/',
  scripts: [{ src: '/handbook/joinscope/joinscope.js', type: 'module', blocking: 'render' }],
  trailingSlash: true,
  presets: [['classic', { docs: { routeBasePath: '/' }, blog: false }]],
  themeConfig: { navbar: { title: 'A manual' } },
};
