import { open } from 'joinscope'; // The import also defines <join-scope>.

const db = await open({ clickhouse: '24.8' });
const [report] = await db.run('SELECT sum(number) FROM numbers({n:UInt64})', { params: { n: 10 } });
db.close();
document.body.append(`The sum is ${report.output}`);
